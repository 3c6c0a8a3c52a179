// Array methods whose callback reaches a tool or the reader.

import { relate } from "./aliases";
import { call } from "./calls";
import { attempt, expect, raise } from "./commands";
import { get } from "./data";
import { apply, count, isKnown, SHALLOW_COPY, test } from "./evaluate";
import { item, iterate, rejectMethod } from "./loops";
import { container, keep, Ref, Suspended, type Task, type Value, view } from "./values";

/** The indexes that an array method visits: it takes the length once, and stops where the array now ends. */
class Visit {
  index: number;
  value: Value;
  private readonly ticket: number | undefined;

  constructor(
    private readonly list: Value,
    private readonly length: number,
    private readonly method: string,
    private readonly stride = /Last|Right/.test(method) ? -1 : 1,
  ) {
    this.index = stride > 0 ? -1 : length;
    this.ticket = list instanceof Ref ? keep(list).ticket : undefined;
  }

  *next(position: string): Task<boolean> {
    attempt.position = position;
    while ((this.index += this.stride) >= 0 && this.index < this.length) {
      const same = this.list instanceof Ref && this.ticket !== undefined && this.list.ticket === this.ticket;
      if (same || this.method.startsWith("find") || this.index < (yield* count(this.list))) {
        this.value = item(this.list, this.index);
        return true;
      }
    }
    return false;
  }
}

function* forEachOfCollection(position: string, collection: Value, callback: Value): Task<undefined> {
  const known = "(x=>x instanceof Map||x instanceof Set||x instanceof URLSearchParams)(";
  if (!(yield* test(position, yield* apply([known, ")"], [collection], { keepsNothing: true }), "truthy"))) {
    yield* rejectMethod(position, collection, "forEach");
  }
  for (const cursor = yield* iterate(position, collection, "entries"); yield* cursor.next(); ) {
    const [key, value] = [yield* get(position, cursor.value, 0), yield* get(position, cursor.value, 1)];
    yield* call(position, callback, [value, key, collection]);
  }
  return undefined;
}

function* reduce(position: string, visit: Visit, list: Value, args: Value[]): Task<Value> {
  let total = args[1];
  if (args.length < 2) {
    if (!(yield* visit.next(position))) raise("TypeError", "Reduce of empty array with no initial value");
    total = visit.value;
  }
  while (yield* visit.next(position)) total = yield* call(position, args[0], [total, visit.value, visit.index, list]);
  return total;
}

function* search(position: string, visit: Visit, list: Value, method: string, callback: Value): Task<Value> {
  const wanted = method !== "every";
  let found = false;
  while (!found && (yield* visit.next(position))) {
    const result = yield* call(position, callback, [visit.value, visit.index, list]);
    found = (yield* test(position, result, "truthy")) === wanted;
  }
  if (!method.startsWith("find")) return found === wanted;
  if (method.endsWith("Index")) return found ? visit.index : -1;
  return found ? visit.value : undefined;
}

/** No call depends on which items stay, so the guest is not told. */
function* filter(list: Value, values: Value[], verdicts: Value[]): Task<Value> {
  if (verdicts.every(isKnown)) return container(values.filter((_, index) => Boolean(verdicts[index])));
  const kept = yield* apply(["", ".filter((_,i)=>", "[i])"], [container(values), container(verdicts)], SHALLOW_COPY);
  if (list instanceof Ref) relate(kept, list, 1, [null]);
  return kept;
}

function* flatten(results: Value[]): Task<Value> {
  if (!results.every((result) => !(result instanceof Ref) || view(result))) {
    return yield* apply(["", ".flat()"], [container(results)], SHALLOW_COPY);
  }
  return container(
    results.flatMap((result) => {
      const parts = view(result);
      attempt.steps += Array.isArray(parts) ? parts.length : 0;
      return Array.isArray(parts) ? parts : [result];
    }),
  );
}

/** `list[method](...args)`. */
export function* each(position: string, list: Value, method: string, args: Value[]): Task<Value> {
  attempt.position = position;
  const [callback] = args;
  const length = yield* count(list);
  if (length < 0 && method === "forEach") return yield* forEachOfCollection(position, list, callback);
  if (length < 0) return yield* rejectMethod(position, list, method);
  const visit = new Visit(list, length, method);
  if (method.startsWith("reduce")) return yield* reduce(position, visit, list, args);
  if (/^(find|some|every)/.test(method)) return yield* search(position, visit, list, method, callback);

  if (!view(list)) expect(length);
  const values: Value[] = [];
  const results: Value[] = [];
  while (yield* visit.next(position)) {
    values.push(method === "filter" ? keep(visit.value) : undefined);
    results.push(keep(yield* call(position, callback, [visit.value, visit.index, list])));
  }
  attempt.position = position;
  if (method === "forEach") return undefined;
  if (method === "filter") return yield* filter(list, values, results);
  if (method === "flatMap") return yield* flatten(results);
  // `map` leaves holes where the array has shrunk.
  if (results.length < length) return yield* apply(["Object.assign(Array(", "),", ")"], [length, container(results)]);
  return container(results);
}

/** `Array.from(source, callback)`, or with a `method`, `Array.from(source.values(), callback)` and the like. */
export function* arrayFrom(position: string, [source, method]: [Value, string?], callback: Value): Task<Value> {
  attempt.position = position;
  const iterates = method !== undefined || source instanceof Suspended || (yield* count(source)) >= 0;
  const list = iterates ? source : yield* apply(["Array.from(", ")"], [source], SHALLOW_COPY);
  const results: Value[] = [];
  for (const cursor = yield* iterate(position, list, method); yield* cursor.next(); ) {
    results.push(keep(yield* call(position, callback, [cursor.value, results.length])));
  }
  return container(results);
}
