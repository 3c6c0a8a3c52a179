// What an object held before the code ran, to tell whether the code changed it.

import { excerpts } from "./excerpt.ts";
import { describe } from "./opaque.ts";
import { isPlainArray, plainKeys } from "./shape.ts";

const { isArray } = Array;
const { entries, is, keys, values } = Object;

export interface Snapshot {
  kind: "array" | "object" | "opaque";
  /** An object's keys. */
  names?: string[];
  /** All that it holds directly. */
  parts: unknown[];
}

/** `value` must be as JSON made it, but for its parts. */
export function snapshotOfPlain(value: object): Snapshot {
  if (isArray(value)) return { kind: "array", parts: value.slice() };
  return { kind: "object", names: keys(value), parts: values(value) };
}

export function snapshotOfOpaque(value: object): Snapshot {
  return { kind: "opaque", parts: excerpts.get(value)?.contents() ?? entries(describe(value).description).flat(2) };
}

function isSameList(before: unknown[], after: unknown[]): boolean {
  if (before.length !== after.length) return false;
  for (let index = 0, length = before.length; index < length; index++) {
    const part = before[index];
    // Zeros and NaN need the slower test.
    if ((part !== after[index] || part === 0) && !is(part, after[index])) return false;
  }
  return true;
}

export function matches({ kind, names, parts }: Snapshot, value: object): boolean {
  if (kind === "opaque") return isSameList(parts, snapshotOfOpaque(value).parts);
  if (kind === "array") return isPlainArray(value) && isSameList(parts, value);
  const namesNow = plainKeys(value);
  return (
    namesNow !== undefined && isSameList(names as string[], namesNow) && isSameList(parts, values(value))
  );
}
