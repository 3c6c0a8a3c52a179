// Follows the paths by which a unit uses variables, as far as the guest holds the values itself.

import { type Cell, isKey, type Key, type Path, peek, UNSET } from "./values";

export type Step = Key | Cell | null;

/** A value, and the steps into it that are left. */
export type Resolved = [Cell["value"], Step[]];

/** Follows a path as far as the guest knows it. The keys in `changing` cells are not known. */
export function follow(
  cells: readonly Cell[],
  path: Path,
  changing?: { has(cell: Cell): boolean },
): Resolved {
  let value = cells[path[0]].value;
  const rest: Step[] = [];
  for (let i = 1; i < path.length; i++) {
    const written = path[i] ?? null;
    let step: Step = typeof written === "object" && written !== null ? cells[written[0]] : written;
    if (typeof step === "object" && step !== null && !changing?.has(step) && isKey(step.value)) step = step.value;
    const part = rest.length > 0 || value === UNSET ? UNSET : peek(value, step);
    if (part === UNSET) rest.push(step);
    else value = part;
  }
  return [value, rest];
}

/** The value at the end of a path, or `UNSET` if the guest does not hold it. */
export function held(cells: readonly Cell[], path: Path): Cell["value"] {
  if (path.length === 1) return cells[path[0]].value;
  const [value, rest] = follow(cells, path);
  return rest.length === 0 ? value : UNSET;
}

/** Whether a path starts at one of the values, or leads through or to one. */
export function passes(cells: readonly Cell[], path: Path, values: ReadonlySet<unknown>): boolean {
  return path.some((_, last) => values.has(follow(cells, path.slice(0, last + 1) as unknown as Path)[0]));
}

/** The steps as keys, with null for one that is not known. */
export function keysOf(steps: readonly Step[]): (Key | null)[] {
  return steps.map((step) => (isKey(step) ? step : null));
}
