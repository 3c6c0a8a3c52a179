// The values that JSON cannot carry: how each is taken apart, and put together in another realm.

import { NativeDate } from "./date.ts";
import { defineVisible } from "./define.ts";
import { describeError, isErrorPrototype, reviveError } from "./errors.ts";
import { end } from "./refusal.ts";
import { describeUrl, reviveUrl } from "./url.ts";

/**
 * An opaque value's `v`. Each member is a primitive, or a new flat list; the value's own parts are
 * only ever in such lists.
 */
export type Description = Record<string, unknown> & {
  /** Enumerable properties, as key, value, key, value. */
  own?: unknown[];
  lock?: "freeze" | "seal" | "preventExtensions";
};

/** A description before its properties are added. Those in `covered` are already part of it. */
export interface Described {
  tag: string;
  description: Description;
  covered?: readonly string[];
}

const { getOwnPropertyDescriptor, getPrototypeOf, isExtensible, isFrozen, isSealed } = Object;

/** Calls `add` with each key and value of a flat list. */
export function forEachPair(list: unknown, add: (key: string, value: unknown) => void): void {
  const items = (list ?? []) as unknown[];
  for (let index = 0; index < items.length; index += 2) add(items[index] as string, items[index + 1]);
}

function describeInternals(value: object): Described {
  const prototype: unknown = getPrototypeOf(value);
  if (Array.isArray(value) && prototype === Array.prototype) {
    return { tag: "Array", description: { length: value.length }, covered: ["length"] };
  }
  switch (prototype) {
    case null:
    case Object.prototype:
      // Not `arguments`, `Math` or the like.
      if (Object.prototype.toString.call(value) !== "[object Object]") break;
      return { tag: "Object", description: { bare: prototype === null } };
    case NativeDate.prototype:
      return { tag: "Date", description: { time: (value as Date).getTime() } };
    case Map.prototype:
      return { tag: "Map", description: { entries: [...(value as Map<unknown, unknown>)].flat() } };
    case Set.prototype:
      return { tag: "Set", description: { items: [...(value as Set<unknown>)] } };
    case RegExp.prototype: {
      const { source, flags, lastIndex } = value as RegExp;
      return { tag: "RegExp", description: { source, flags, at: [lastIndex] }, covered: ["lastIndex"] };
    }
  }
  if (isErrorPrototype(prototype)) return describeError(value as Error);
  return describeUrl(value) ?? end({ unsupported: "other" });
}

function lockOf(value: object): Description["lock"] {
  if (isExtensible(value)) return undefined;
  if (isFrozen(value)) return "freeze";
  return isSealed(value) ? "seal" : "preventExtensions";
}

/** Takes apart a value that is not plain. Ends the computation if `revive` could not make its equal. */
export function describe(value: object | string | bigint): Described {
  if (typeof value === "bigint") return { tag: "BigInt", description: { digits: `${value}` } };
  // JSON writes a lone surrogate as an escape, and this text has that escape as plain characters.
  if (typeof value === "string") return { tag: "String", description: { quoted: JSON.stringify(value) } };

  const described = describeInternals(value);
  const lock = lockOf(value);
  const own: unknown[] = [];
  for (const key of Reflect.ownKeys(value)) {
    if (typeof key === "symbol") end({ unsupported: "other" });
    if (described.covered?.includes(key)) continue;
    const found = getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
    if (!("value" in found)) end({ unsupported: "function" });
    const asLocked =
      found.writable === (lock !== "freeze") && found.configurable === (lock !== "freeze" && lock !== "seal");
    if (!found.enumerable || !asLocked) end({ unsupported: "other" });
    own.push(key, found.value);
  }
  if (own.length > 0) described.description.own = own;
  if (lock) described.description.lock = lock;
  return described;
}

function reviveInternals(tag: string, description: Description): object {
  switch (tag) {
    case "Array":
      return new Array<unknown>(description.length as number);
    case "Object":
      return description.bare ? (Object.create(null) as object) : {};
    case "Date":
      return new NativeDate(description.time as number);
    case "Map": {
      const map = new Map<unknown, unknown>();
      forEachPair(description.entries, (key, value) => map.set(key, value));
      return map;
    }
    case "Set":
      return new Set(description.items as unknown[]);
    case "RegExp": {
      const pattern = new RegExp(description.source as string, description.flags as string);
      [pattern.lastIndex] = description.at as number[];
      return pattern;
    }
    case "Error":
      return reviveError(description);
    default:
      return reviveUrl(tag, description);
  }
}

export function revive(tag: string, description: Description): unknown {
  if (tag === "BigInt") return BigInt(description.digits as string);
  if (tag === "String") return JSON.parse(description.quoted as string);
  const value = reviveInternals(tag, description);
  forEachPair(description.own, (key, member) => defineVisible(value, key, member));
  if (description.lock) (Object[description.lock] as (locked: object) => void)(value);
  return value;
}
