// Makes, reads and changes arrays and objects. While the guest holds one, each part keeps its label.

import { relate, takeOver } from "./aliases";
import { attempt, perform, send } from "./commands";
import { apply, CHANGES_FIRST, isKnown, SHALLOW_COPY } from "./evaluate";
import { give, lend, MISSING } from "./operands";
import {
  adopt, clock, container, edited, growable, grown, isKey, isLiteral, keepPart, type Key, link, owned, peek, record, Ref, takenFrom, type Task, Thrown, type Unit,
  UNSET, type Value, view,
} from "./values";

/** `[value]`, `[key, value]`, or what `spread` gave. */
type Item = [Value] | [Value, Value] | { spread: Value };

const ADDS_MEMBER: Partial<Unit> = { appends: { 0: "Object" }, stores: [2] };

function separated(open: string, count: number, close: string): string[] {
  return count === 0 ? [open + close] : [open, ...Array<string>(count - 1).fill(","), close];
}

export function* get(position: string, object: Value, key: Value): Task<Value> {
  const known = peek(object, key);
  if (known !== UNSET) return known;
  attempt.position = position;
  const parts = owned(object);
  const flat = parts !== undefined && Object.values(parts).every(isLiteral);
  const part = yield* perform("get", `${flat ? lend(object) : give(object)},${lend(key)}`);
  return object instanceof Ref ? takenFrom(object, key, part) : part;
}

/** As `get`, in a pattern. Node's error quotes the plan there, so the realm throws one that has no message. */
export function* destructure(position: string, object: Value, key: Value): Task<Value> {
  try {
    return yield* get(position, object, key);
  } catch (error) {
    if (!(error instanceof Thrown)) throw error;
    return yield* apply(["({}=null)"], []);
  }
}

/** Fails if the value is null or undefined: as reading `key` would, or with no key, as a pattern does. */
export function* requireObject(position: string, value: Value, key?: Key): Task<void> {
  if (value !== null && value !== undefined && isKnown(value)) return;
  try {
    yield* destructure(position, value, MISSING);
  } catch (error) {
    if (error instanceof Thrown && key !== undefined) yield* get(position, value, key);
    throw error;
  }
}

export function* set(position: string, object: Value, key: Value, value: Value): Task<Value> {
  attempt.position = position;
  const parts = owned(object);
  if (parts && isKey(key) && (!Array.isArray(parts) || (typeof key === "number" && key <= parts.length))) {
    (key === parts.length ? grown : edited)(object as Ref);
    (parts as Record<Key, Value>)[key] = keepPart(value);
  } else {
    yield* apply(["void(", "[", "]=", ")"], [object, key, value], growable(object) === "Object" ? ADDS_MEMBER : CHANGES_FIRST);
    if (object instanceof Ref && object.ticket !== undefined) adopt(object, key, value);
  }
  return value;
}

/** `list.push(...args)` and its kin. */
export function* edit(
  position: string,
  list: Value,
  method: "push" | "unshift" | "pop" | "shift",
  args: Value[],
  dropped: boolean,
): Task<Value> {
  attempt.position = position;
  if (list instanceof Ref && method !== "push" && list.checked === clock.writes) takeOver(list, 0);
  const parts = method === "push" && growable(list) ? (list as Ref).parts : owned(list);
  // The new length is not known if the array has runs.
  if (Array.isArray(parts) && (dropped || owned(list))) {
    (method === "push" ? grown : edited)(list as Ref);
    return parts[method](...args.map(keepPart));
  }
  const result = yield* apply(["", ...separated(`.${method}(`, args.length, ")")], [list, ...args], CHANGES_FIRST);
  for (const arg of args) link(arg, list, 0, 1);
  return result;
}

/** What `...value` adds to a literal. `early` asks for a copy, because later code may change the value. */
export function* spread(position: string, value: Value, open: "[" | "{", early: boolean): Task<Item[]> {
  attempt.position = position;
  const parts = view(value);
  if (parts) attempt.steps += Object.keys(parts).length;
  if (open === "[" && Array.isArray(parts)) return parts.map((part) => [part]);
  if (open === "{" && parts) return Object.entries(parts);
  if (open === "{" && isLiteral(value) && typeof value !== "string") return [];
  return [{ spread: early ? yield* literal(position, open, [{ spread: value }]) : value }];
}

/** An array or object literal. */
export function* literal(position: string, open: "[" | "{", items: Item[]): Task<Value> {
  if (items.every((item) => Array.isArray(item) && (item.length === 1 || isKey(item[0])))) {
    return open === "[" ? container((items as [Value][]).map(([value]) => value)) : record(items as [Key, Value][]);
  }
  attempt.position = position;
  const code: string[] = [];
  const values: Value[] = [];
  const aliases: NonNullable<Unit["aliases"]>[number][] = [];
  for (const item of items) {
    const before = code.length > 0 ? ")," : open === "[" ? "$$.joined([" : open;
    // QuickJS spreads nothing out of a string into an object.
    if (!Array.isArray(item)) code.push(open === "[" ? `${before}...$$.items(` : `${before}...Object(`);
    else if (item.length === 1) code.push(`${before}(`);
    else code.push(`${before}[`, "]:(");
    const last = values.push(...(Array.isArray(item) ? item : [item.spread])) - 1;
    aliases.push([-1, 1, Array.isArray(item) ? [last] : [last, null]]);
  }
  return yield* apply([...code, open === "[" ? ")])" : ")}"], values, { aliases });
}

/** `Object.keys`, `Object.values` or `Object.entries`. */
export function* members(position: string, object: Value, method: "keys" | "values" | "entries"): Task<Value> {
  attempt.position = position;
  const parts = view(object);
  if (!parts) {
    const aliases: Unit["aliases"] = method === "keys" ? [] : [[-1, method === "values" ? 1 : 2, [0, null]]];
    return yield* apply([`Object.${method}(`, ")"], [object], { aliases });
  }
  return container(method === "entries" ? Object.entries(parts).map(container) : Object[method](parts));
}

/** What `{ ...rest }` takes from `object` in a pattern. */
export function* restOfObject(position: string, object: Value, taken: Value[]): Task<Value> {
  attempt.position = position;
  const parts = view(object);
  if (parts && taken.every(isKey)) {
    const names = taken.map(String);
    return record(Object.entries(parts).filter(([key]) => !names.includes(key)));
  }
  const code = ["(({...rest},keys)=>{for(const key of keys)delete rest[key];return rest})(", ",", ")"];
  return yield* apply(code, [object, container(taken)], SHALLOW_COPY);
}

/** The value itself if it is an array, so that its items keep their labels; else an array of its items. */
function* asArray(source: Ref): Task<Ref> {
  const copy = yield* apply(["(x=>Array.isArray(x)&&x.constructor===Array||[...x])(", ")"], [source]);
  // Only the label of the array's shape goes into the choice.
  const choice = yield* apply(["", "===Array?0:1"], [source], { uses: [[0, "constructor"]], keepsNothing: true });
  const both = send("build", `[${give(source)},${give(copy)}]`);
  return new Ref(send("get", `${both},${give(choice)}`));
}

/** What an array pattern takes from `source`: `size` items, and then, if `rest`, an array of the others. */
export function* unpack(position: string, source: Value, size: number, rest: boolean): Task<Value[]> {
  attempt.position = position;
  const indexes = Array.from({ length: size }, (_, index) => index);
  const parts = view(source);
  if (Array.isArray(parts)) {
    return [...indexes.map((index) => parts[index]), rest ? container(parts.slice(size)) : undefined];
  }
  const mixed = source instanceof Ref && !source.uniform;
  const list = yield* (mixed ? asArray(source) : apply(["[...", "]"], [source], SHALLOW_COPY));
  const items: Value[] = [];
  for (const index of indexes) {
    const item = yield* get(position, list, index);
    const twin = mixed ? yield* get(position, source, index) : undefined;
    if (twin instanceof Ref) relate(item, twin, 0, []);
    items.push(item);
  }
  if (rest) items.push(yield* apply(["[...", `].slice(${String(size)})`], [source], SHALLOW_COPY));
  return items;
}

/** Calls a function that can only run in a computation. */
export function callInRealm(callee: Value, args: Value[]): Task<Value> {
  return apply(["", ...separated("(", args.length, ")")], [callee, ...args]);
}
