// Finds the other names for a value that a computation changes.
//
// The core refuses a ticket that holds a changed object. Whatever is found here goes through the
// computation with its target and comes back with a fresh ticket. So these are hints: one too few
// ends in a refusal and one too many in a wider label, but neither in a wrong result.

import { computeOperands, getItem, send } from "./commands";
import { adopt, clock, edited, keep, type Key, link, Ref, type Value } from "./values";

const MOST_HOLDERS = 32;
/** Each costs a command for every item, so a loop that gives the array up again must not repeat it. */
const MOST_TAKEOVERS = 4;

function addChildren(ref: Ref, keys: readonly (Key | null)[], found: Set<Ref>): void {
  const [key, ...rest] = keys;
  if (key === undefined || !ref.children) return;
  for (const child of key === null ? ref.children.values() : [ref.children.get(String(key))]) {
    if (!child) continue;
    if (child.names || key !== null) found.add(child);
    addChildren(child, rest, found);
  }
}

/** Notes that `value` may hold, `depth` levels down, the object at `keys` inside `source`. */
export function relate(value: Value, source: Ref, depth: number, keys: readonly (Key | null)[]): void {
  link(value, source, depth, keys.length - depth);
  if (keys.every((key) => key === null)) link(source, value, keys.length, depth - keys.length);
  else if (keys.length === 1 && depth === 0) adopt(source, keys[0], value);
}

/**
 * Makes a counted array the guest's own, unless a name is known to hold it or, within `depth` levels, its
 * parts. Then it can change item by item, each under its own label, without going through a realm.
 */
export function takeOver(list: Ref, depth: number): void {
  const { ticket, children, length = -1, takeovers = 0 } = list;
  if (ticket === undefined || length < 0 || takeovers >= MOST_TAKEOVERS || !isAlone(list, depth, new Set())) return;
  const parts = Array.from({ length }, (_, index) => {
    const child = children?.get(String(index));
    return keep(child?.source?.ticket === ticket ? child : new Ref(getItem(ticket, index)));
  });
  // A name for the array that the guest does not know of must not go on showing the old items.
  send("compute", computeOperands("$=>{$(0).push(0)}", [ticket], true));
  clock.writes++;
  edited(list);
  list.parts = parts;
  list.ticket = list.length = list.children = list.links = list.source = undefined;
  list.uniform = false;
  list.takeovers = takeovers + 1;
}

/** Takes over the array in which a loop found `item`. */
export function takeOverList(item: Ref): void {
  let list = item.source?.ref;
  while (list && (list.length ?? -1) < 0) list = list.source?.ref;
  if (list) takeOver(list, Infinity);
}

function isAlone(ref: Ref, depth: number, seen: Set<Ref>): boolean {
  if (seen.has(ref)) return true;
  seen.add(ref);
  const links = (ref.links ?? []).filter((to) => to.depth <= depth);
  return seen.size < MOST_HOLDERS && links.every((to) => !to.ref.names && isAlone(to.ref, depth + to.shift, seen));
}

/** Whether the plan has let go of `ref`, and it links to nothing but `from`. A loop leaves one in each round. */
function leadsNowhere(ref: Ref, from: Ref, inUse: ReadonlyMap<Ref, number>): boolean {
  return ref.names === 0 && !inUse.has(ref) && (ref.links ?? []).every((to) => to.ref === from);
}

/** Adds to `found` what must be renewed when the object at `keys` inside `target` changes. */
export function addAffected(target: Ref, keys: readonly (Key | null)[], found: Set<Ref>): void {
  found.add(target);
  addChildren(target, keys, found);
  const depths = new Map([[target, keys.length]]);
  for (const [ref, depth] of depths) {
    if (ref.names && ref.ticket !== undefined) found.add(ref);
    const links = ref.links ?? [];
    for (let index = 0; index < links.length && depths.size < MOST_HOLDERS; index++) {
      const link = links[index];
      if (leadsNowhere(link.ref, ref, depths)) links.splice(index--, 1);
      else if (link.depth <= depth && !depths.has(link.ref)) depths.set(link.ref, depth + link.shift);
    }
  }
}

/** Gives `ref` its ticket after a change to the values in `affected`. */
export function renew(ref: Ref, ticket: number, affected: ReadonlySet<Ref>): void {
  edited(ref);
  ref.ticket = ticket;
  ref.parts = ref.length = undefined;
  ref.uniform = true;
  for (const [key, child] of ref.children ?? []) if (!child.names && !affected.has(child)) ref.children?.delete(key);
}
