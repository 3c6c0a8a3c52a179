import { defineVisible } from "./define.ts";
import { revive, type Description } from "./opaque.ts";
import { stateOf } from "./shape.ts";

type Container = Record<string, unknown>;

const { isArray } = Array;
const { is, keys, values } = Object;

/** A message's inputs: their numbers, and which of them the code has changed. */
export class Inputs {
  /** Every value that has a number, in order. */
  readonly #numbered: unknown[] = [];
  /** The inputs, until they are numbered. Most computations never need that. */
  #unnumbered: unknown[] | undefined;
  /** What each numbered object held before the code ran, if the code may change any. */
  readonly #before: (unknown[] | undefined)[] | undefined;
  readonly #changed = new Set<unknown>();

  /** Decodes `inputs` in place. */
  constructor(inputs: unknown[], { tags, writes }: { tags: boolean; writes: boolean }) {
    if (tags) this.#decodeItems(inputs);
    else this.#unnumbered = inputs;
    if (!writes) return;
    this.#before = this.#all().map((value) => (typeof value === "object" ? stateOf(value as object) : undefined));
  }

  /** The number that the reply's first object gets. */
  get count(): number {
    return this.#all().length;
  }

  /** The numbers of the objects that were changed or hold one that was. Call it once the code has run. */
  findChanged(): number[] {
    const before = this.#before;
    if (before === undefined) return [];
    const numbered = this.#numbered;
    const differing = numbered.filter((value, number) => {
      const state = before[number];
      return state !== undefined && !isSame(state, stateOf(value as object));
    });
    if (differing.length === 0) return [];

    const holders = new Map<unknown, unknown[]>();
    before.forEach((state, number) => {
      for (const part of state ?? []) {
        if (typeof part !== "object") continue;
        const known = holders.get(part);
        if (known) known.push(numbered[number]);
        else holders.set(part, [numbered[number]]);
      }
    });
    const changed = this.#changed;
    for (const value of differing) changed.add(value);
    for (const value of changed) holders.get(value)?.forEach((holder) => changed.add(holder));
    return numbered.flatMap((value, number) => (changed.has(value) ? number : []));
  }

  /** The number of each object that is as it came. */
  unchanged(): Map<unknown, number> {
    const numbers = new Map<unknown, number>();
    const numbered = this.#all();
    for (let number = 0; number < numbered.length; number++) numbers.set(numbered[number], number);
    for (const value of this.#changed) numbers.delete(value);
    return numbers;
  }

  #all(): unknown[] {
    if (this.#unnumbered) numberParts(this.#unnumbered, this.#numbered);
    this.#unnumbered = undefined;
    return this.#numbered;
  }

  #decodeItems(items: unknown[]): void {
    for (let index = 0; index < items.length; index++) {
      const item = items[index];
      if (typeof item === "object" && item !== null) items[index] = this.#decode(item as Container);
    }
  }

  #decodeMembers(object: Container): Container {
    this.#numbered.push(object);
    for (const key of keys(object)) {
      const member = object[key];
      if (typeof member !== "object" || member === null) continue;
      const decoded = this.#decode(member as Container);
      if (decoded !== member) defineVisible(object, key, decoded);
    }
    return object;
  }

  #decode(wire: Container): unknown {
    if (isArray(wire)) {
      this.#numbered.push(wire);
      this.#decodeItems(wire);
      return wire;
    }
    switch (wire.$) {
      case undefined:
        return this.#decodeMembers(wire);
      case "object":
        return this.#decodeMembers(wire.v as Container);
      case "undefined":
        return undefined;
      case "number":
        return Number(wire.v);
      case "ref":
        return this.#numbered[wire.v as number];
      default: {
        const number = this.#numbered.push(undefined) - 1;
        const description = this.#decode(wire.v as Container) as Description;
        return (this.#numbered[number] = revive(wire.$ as string, description));
      }
    }
  }
}

/** Appends the objects among `parts`, and all inside them, in the order in which they open. */
function numberParts(parts: unknown[], numbered: unknown[]): void {
  for (let index = 0, length = parts.length; index < length; index++) {
    const part = parts[index];
    if (typeof part !== "object" || part === null) continue;
    numbered.push(part);
    numberParts(isArray(part) ? part : values(part), numbered);
  }
}

function isSame(before: unknown[], after: unknown[]): boolean {
  if (before.length !== after.length) return false;
  for (let index = 0; index < before.length; index++) {
    if (!is(before[index], after[index])) return false;
  }
  return true;
}
