// Finds the other names for a value that a computation changes.
//
// The core refuses a ticket that holds a changed object. Whatever is found here goes through the
// computation with its target and comes back with a fresh ticket. So these are hints: one too few
// ends in a refusal and one too many in a wider label, but neither in a wrong result.

import type { Key, Ref } from "./values";

const MOST_HOLDERS = 32;

function addChildren(ref: Ref, keys: readonly (Key | null)[], found: Set<Ref>): void {
  const [key, ...rest] = keys;
  if (key === undefined || !ref.children) return;
  for (const child of key === null ? ref.children.values() : [ref.children.get(String(key))]) {
    if (!child) continue;
    if (child.named) found.add(child);
    addChildren(child, rest, found);
  }
}

/** Adds to `found` what must be renewed when the object at `keys` inside `target` changes. */
export function addAffected(target: Ref, keys: readonly (Key | null)[], found: Set<Ref>): void {
  found.add(target);
  addChildren(target, keys, found);
  const depths = new Map([[target, keys.length]]);
  for (const [ref, depth] of depths) {
    if (ref.named && ref.ticket !== undefined) found.add(ref);
    for (const link of ref.links ?? []) {
      if (link.depth <= depth && depths.size < MOST_HOLDERS && !depths.has(link.ref)) {
        depths.set(link.ref, depth + link.shift);
      }
    }
  }
}

/** Gives `ref` its ticket after a change to the values in `affected`. */
export function renew(ref: Ref, ticket: number, affected: ReadonlySet<Ref>): void {
  ref.ticket = ticket;
  ref.parts = ref.length = undefined;
  ref.uniform = true;
  for (const [key, child] of ref.children ?? []) if (!affected.has(child)) ref.children?.delete(key);
}
