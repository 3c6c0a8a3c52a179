import { NativeDate } from "./date.ts";
import { defineHidden, defineVisible } from "./define.ts";
import { domError } from "./errors.ts";
import { refuseBuiltin } from "./refusal.ts";

const CLONED_ERRORS = ["EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"];

/** A copy of `value` that has none of its parts yet. */
function emptyCopy(value: object): object {
  if (Array.isArray(value)) return new Array<unknown>(value.length);
  if (value instanceof NativeDate) return new NativeDate(value.getTime());
  if (value instanceof RegExp) return new RegExp(value.source, value.flags);
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (value instanceof Error) {
    const types = globalThis as unknown as Record<string, ErrorConstructor>;
    const type = types[CLONED_ERRORS.includes(value.name) ? value.name : "Error"];
    return new type(Object.hasOwn(value, "message") ? value.message : undefined);
  }
  return Object.prototype.toString.call(value) === "[object Object]" ? {} : refuseBuiltin();
}

function clone(value: unknown, copies: Map<object, object>): unknown {
  if (typeof value === "function" || typeof value === "symbol") {
    throw domError("DataCloneError", 25, `${String(value)} could not be cloned.`);
  }
  if (typeof value !== "object" || value === null) return value;
  const known = copies.get(value);
  if (known) return known;
  const copy = emptyCopy(value);
  copies.set(value, copy);

  if (copy instanceof Map) {
    for (const [key, item] of value as Map<unknown, unknown>)
      copy.set(clone(key, copies), clone(item, copies));
  } else if (copy instanceof Set) {
    for (const item of value as Set<unknown>) copy.add(clone(item, copies));
  } else if (copy instanceof Error) {
    if (Object.hasOwn(value, "cause")) defineHidden(copy, "cause", clone((value as Error).cause, copies));
  } else if (!(copy instanceof NativeDate || copy instanceof RegExp)) {
    for (const [key, member] of Object.entries(value)) defineVisible(copy, key, clone(member, copies));
  }
  return copy;
}

export function structuredClone(value: unknown, options?: unknown): unknown {
  return options === undefined ? clone(value, new Map()) : refuseBuiltin();
}
