// Loops whose body reaches a tool or the reader. The guest learns how many rounds there are, and no item.

import { attempt, expect, getItem, REFUSE, step, unsupported } from "./commands";
import { requireObject } from "./data";
import { apply, count, SHALLOW_COPY, test } from "./evaluate";
import { give, requireCurrent } from "./operands";
import { clock, container, keep, peek, Ref, Suspended, takenFrom, type Task, UNSET, type Value, view } from "./values";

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

/** Goes through a copy of a string, `Map` or `Set`. In one round it may gain entries or lose some, not both. */
class CopyCursor extends Cursor {
  private before: Pick<Ref, "ticket" | "removals" | "additions"> = {};
  private writes = -1;

  constructor(
    position: string,
    private readonly source: Value,
    private readonly view?: string,
  ) {
    super(position, undefined);
    keep(source);
  }

  override *next(): Task<boolean> {
    attempt.position = this.position;
    const { source, before } = this;
    const { ticket, removals, additions } = source instanceof Ref ? source : before;
    if (this.list !== undefined && removals !== before.removals) {
      if (additions !== before.additions) unsupported("other");
      this.index = yield* count(yield* this.visitedAndLeft());
    }
    if (this.list === undefined || ticket !== before.ticket) {
      this.list = keep(yield* apply(["[...", this.view ? `.${this.view}()]` : "]"], [source], SHALLOW_COPY));
    } else if (source instanceof Ref && this.writes !== clock.writes) {
      requireCurrent(source);
    }
    this.before = { ticket, removals, additions };
    this.writes = clock.writes;
    return yield* super.next();
  }

  /** The entries before the cursor that are still there. `URLSearchParams` goes on by index. */
  private visitedAndLeft(): Task<Value> {
    const key = this.view === "entries" ? "e[0]" : this.view ? "e" : "x instanceof Map?e[0]:e";
    const left = `old.slice(0,${this.index}).filter(e=>x instanceof URLSearchParams||x.has(${key}))`;
    const code = this.view === "values" ? `x instanceof Map?${REFUSE}:${left}` : left;
    return apply([`((x,old)=>${code})(`, ",", ")"], [this.source, this.list]);
  }
}

/** Runs a generator of the plan's from item to item. */
class GeneratorCursor extends Cursor {
  override *next(): Task<boolean> {
    if (step()) yield;
    const { steps } = this.list as Suspended;
    for (let next = steps.next(); !next.done; next = steps.next()) {
      if (next.value) {
        [this.value] = next.value;
        return true;
      }
      yield;
    }
    return false;
  }
}

/** `for (… of source)`, or with a `method`, `for (… of source.entries())` and the like. */
export function* iterate(position: string, source: Value, method?: string): Task<Cursor> {
  attempt.position = position;
  if (source instanceof Suspended && !method) return new GeneratorCursor(position, source);
  return new ((yield* count(source)) >= 0 ? Cursor : CopyCursor)(position, source, method);
}

/** As `iterate`, for a loop that nothing leaves early. Each item of a ticket takes a command. */
export function* iterateAll(position: string, source: Value, method?: string): Task<Cursor> {
  const cursor = yield* iterate(position, source, method);
  if (source instanceof Ref && !source.parts && !method) expect(source.length ?? 0);
  return cursor;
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
  yield* requireObject(position, value, method);
  yield* apply(["(x=>x." + method + `?0:x.${method}())(`, ")"], [value], { keepsNothing: true });
  return unsupported("other");
}
