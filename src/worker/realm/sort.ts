// Sorting with a comparator, in Node's order even when the comparator is careless. With
// `a > b ? 1 : -1` on ties, a boolean or NaN, the order depends on which pairs the engine asks about.

import { defineMethods } from "./define.ts";
import { refuseBuiltin } from "./refusal.ts";

type Compare = (a: unknown, b: unknown) => number;

/** Node sorts a shorter list by insertion alone. */
const MERGED_FROM = 64;

/** Puts the ordered or strictly reversed stretch at `start` in order, and returns its end. */
function takeRun(items: unknown[], start: number, compare: Compare): number {
  let end = start + 1;
  if (end === items.length) return end;
  const falls = compare(items[end], items[start]) < 0;
  do end++;
  while (end < items.length && compare(items[end], items[end - 1]) < 0 === falls);
  for (let low = start, high = end - 1; falls && low < high; low++, high--) {
    const item = items[low];
    items[low] = items[high];
    items[high] = item;
  }
  return end;
}

/** Extends the sorted stretch from `start` to `sorted` up to `end`. */
function insertUpTo(items: unknown[], start: number, sorted: number, end: number, compare: Compare): void {
  for (; sorted < end; sorted++) {
    const item = items[sorted];
    let low = start;
    let high = sorted;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (compare(item, items[middle]) < 0) high = middle;
      else low = middle + 1;
    }
    for (let at = sorted; at > low; at--) items[at] = items[at - 1];
    items[low] = item;
  }
}

function merge(earlier: unknown[], later: unknown[], compare: Compare): unknown[] {
  const merged: unknown[] = [];
  let first = 0;
  let second = 0;
  while (first < earlier.length && second < later.length) {
    const order = compare(later[second], earlier[first]);
    // With NaN there is no one right order, and Node's would depend on the details of its merging.
    if (order !== order) refuseBuiltin();
    merged.push(order < 0 ? later[second++] : earlier[first++]);
  }
  return merged.concat(earlier.slice(first), later.slice(second));
}

/** Like Node, this only ever asks whether a later item goes before an earlier one. */
function sorted(items: unknown[], compare: Compare): unknown[] {
  let shortestRun = items.length;
  while (shortestRun >= MERGED_FROM) shortestRun = (shortestRun + 1) >> 1;

  let runs: unknown[][] = [];
  for (let start = 0; start < items.length;) {
    const ordered = takeRun(items, start, compare);
    const end = Math.max(ordered, Math.min(start + shortestRun, items.length));
    insertUpTo(items, start, ordered, end, compare);
    runs.push(items.slice(start, end));
    start = end;
  }
  while (runs.length > 1) {
    const merged: unknown[][] = [];
    for (let at = 0; at < runs.length; at += 2) merged.push(merge(runs[at], runs[at + 1] ?? [], compare));
    runs = merged;
  }
  return runs[0] ?? [];
}

export function installSort(): void {
  const { sort: nativeSort } = Array.prototype;

  function sort(this: unknown[], compare?: Compare): unknown[] {
    if (typeof compare !== "function" || !Array.isArray(this)) return nativeSort.call(this, compare);
    // `undefined` goes last, and holes after it, without the comparator being asked.
    const present = this.filter(() => true);
    const items = sorted(
      present.filter((item) => item !== undefined),
      compare,
    );
    for (let at = 0; at < present.length; at++) this[at] = items[at];
    for (let at = present.length; at < this.length; at++) Reflect.deleteProperty(this, at);
    return this;
  }

  function toSorted(this: unknown[], compare?: Compare): unknown[] {
    return sort.call(Array.from(this), compare);
  }

  defineMethods(Array.prototype, { sort, toSorted });
}
