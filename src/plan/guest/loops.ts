// Loops whose body reaches a tool or the reader. The guest learns how many rounds there are, and no item.

import { attempt, getItem, step, unsupported } from "./commands";
import { requireObject } from "./data";
import { apply, count, SHALLOW_COPY, test } from "./evaluate";
import { give, requireCurrent } from "./operands";
import { clock, container, keep, peek, Ref, takenFrom, type Task, UNSET, type Value, view } from "./values";

export function item(list: Value, index: number): Value {
  const known = peek(list, index);
  if (known !== UNSET || !(list instanceof Ref)) return known === UNSET ? undefined : known;
  return takenFrom(list, index, new Ref(getItem(give(list), index)));
}

/** Goes through an array, seeing its changes as JavaScript does. */
export class Cursor {
  value: Value;
  protected index = 0;
  private length = 0;
  private countedTicket: number | undefined;

  constructor(
    protected readonly position: string,
    protected list: Value,
    private readonly method?: string,
  ) {
    keep(list);
  }

  *next(): Task<boolean> {
    if (step()) yield;
    attempt.position = this.position;
    // A change under another name makes the next `get` fail, so only the end needs a fresh count.
    const ticket = this.list instanceof Ref ? this.list.ticket : undefined;
    if (this.index >= this.length || ticket === undefined || ticket !== this.countedTicket) {
      this.length = yield* count(this.list);
      this.countedTicket = ticket;
    }
    if (this.index >= this.length) return false;
    const index = this.index++;
    this.value = this.method === "keys" ? index : item(this.list, index);
    if (this.method === "entries") this.value = container([index, this.value]);
    return true;
  }
}

/** Goes through a copy of a string, `Map` or `Set`. It may change meanwhile, but not lose an entry. */
class CopyCursor extends Cursor {
  private ticket: number | undefined;
  private writes = -1;
  private readonly removals: number | undefined;

  constructor(
    position: string,
    private readonly source: Value,
    private readonly call: string,
  ) {
    super(position, undefined);
    this.removals = source instanceof Ref ? keep(source).removals : undefined;
  }

  override *next(): Task<boolean> {
    attempt.position = this.position;
    const ref = this.source instanceof Ref ? this.source : undefined;
    if (ref && ref.removals !== this.removals) unsupported("other");
    if (this.list === undefined || ref?.ticket !== this.ticket) {
      this.list = keep(yield* apply(["[...", `${this.call}]`], [this.source], SHALLOW_COPY));
      this.ticket = ref?.ticket;
    } else if (ref && this.writes !== clock.writes) {
      requireCurrent(ref);
    }
    this.writes = clock.writes;
    return yield* super.next();
  }
}

/** `for (… of source)`, or with a `method`, `for (… of source.entries())` and the like. */
export function* iterate(position: string, source: Value, method?: string): Task<Cursor> {
  attempt.position = position;
  if ((yield* count(source)) >= 0) return new Cursor(position, source, method);
  return new CopyCursor(position, source, method ? `.${method}()` : "");
}

/** `for (… in object)`, which passes over keys that were deleted meanwhile. */
class KeyCursor extends Cursor {
  private readonly ticket: number | undefined;

  constructor(
    position: string,
    keys: Value,
    private readonly object: Value,
  ) {
    super(position, keys);
    this.ticket = object instanceof Ref ? keep(object).ticket : undefined;
  }

  override *next(): Task<boolean> {
    while (yield* super.next()) if (yield* this.present(this.value)) return true;
    return false;
  }

  private *present(key: Value): Task<boolean> {
    const { object } = this;
    if (!(object instanceof Ref)) return true;
    const parts = view(object);
    if (parts && typeof key === "string") return Object.hasOwn(parts, key);
    if (object.ticket === this.ticket) {
      requireCurrent(object);
      return true;
    }
    return yield* test(this.position, yield* apply(["", " in ", ""], [key, object]), "truthy");
  }
}

export function* iterateKeys(position: string, object: Value): Task<Cursor> {
  attempt.position = position;
  const parts = view(object);
  const keys = parts ? container(Object.keys(parts)) : yield* apply(["Object.keys(", "??{})"], [object]);
  return new KeyCursor(position, keys, object);
}

/** All the items of an iterable. */
export function* items(position: string, source: Value): Task<Value[]> {
  const all: Value[] = [];
  for (const cursor = yield* iterate(position, source); yield* cursor.next(); ) all.push(cursor.value);
  return all;
}

/** Fails as `value.method(…)` would on what is no array, or refuses a value that does have the method. */
export function* rejectMethod(position: string, value: Value, method: string): Task<never> {
  yield* requireObject(position, value);
  yield* apply(["(x=>x." + method + `?0:x.${method}())(`, ")"], [value], { keepsNothing: true });
  return unsupported("other");
}
