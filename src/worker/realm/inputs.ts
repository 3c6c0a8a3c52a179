import { defineVisible } from "./define.ts";
import { excerptOfArray } from "./excerpt_array.ts";
import { excerptOfKeyed } from "./excerpt_keyed.ts";
import { revive, type Description } from "./opaque.ts";
import { matches, snapshotOfOpaque, snapshotOfPlain, type Snapshot } from "./snapshot.ts";

type Container = Record<string, unknown>;

const { isArray } = Array;
const { keys, values } = Object;

/** A message's inputs: their numbers, and which of them the code has changed. */
export class Inputs {
  /** Every value that has a number, in order. */
  readonly #numbered: unknown[] = [];
  /** The inputs, until they are numbered. A computation that gives a primitive never needs that. */
  #unnumbered: unknown[] | undefined;
  readonly #opaque = new Set<unknown>();
  /** By object, for the first of `#numbered`. */
  readonly #numbers = new Map<unknown, number>();
  #indexed = 0;
  /** Each numbered object before the code ran, if the code may change any. */
  #before: (Snapshot | undefined)[] = [];
  /** The numbers of the objects that were changed or hold one that was. */
  readonly #stale = new Map<unknown, number>();
  readonly #retired = new Set<number>();

  /** Decodes `inputs` in place. Those that were added before must have been indexed. */
  add(inputs: unknown[], tags: boolean): void {
    if (tags) this.#decodeItems(inputs);
    else this.#unnumbered = inputs;
  }

  /** Does now what a result that holds an object would need. */
  index(): void {
    const numbered = this.#all();
    const numbers = this.#numbers;
    for (let number = this.#indexed; number < numbered.length; number++) numbers.set(numbered[number], number);
    this.#indexed = numbered.length;
  }

  /** Call it before the code runs. */
  watch(writes: boolean): void {
    const opaque = this.#opaque;
    if (!writes && ![...opaque].some(keepsPosition)) return;
    const plain = opaque.size === 0;
    this.#before = this.#all().map((value) => {
      if (typeof value !== "object") return undefined;
      return (!plain && opaque.has(value) ? snapshotOfOpaque : snapshotOfPlain)(value as object);
    });
  }

  /** The number that the reply's first object gets. */
  get count(): number {
    return this.#all().length;
  }

  /** Call it once the code has run. */
  findChanges(): void {
    const numbered = this.#numbered;
    const stale = this.#stale;
    this.#before.forEach((snapshot, number) => {
      if (snapshot && !matches(snapshot, numbered[number] as object)) this.#retired.add(number);
    });
    if (this.#retired.size === 0) return;

    const holders = this.#findHolders();
    for (const number of this.#retired) stale.set(numbered[number], number);
    for (const value of stale.keys()) {
      for (const number of holders.get(value) ?? []) stale.set(numbered[number], number);
    }
  }

  /** The number of each object that is as it came, with all that it holds. */
  unchanged(): Map<unknown, number> {
    this.index();
    for (const value of this.#stale.keys()) this.#numbers.delete(value);
    return this.#numbers;
  }

  isStale(value: unknown): boolean {
    return this.#stale.has(value);
  }

  /** Tells that `value`, which may be an input, is in the reply in full. */
  noteWritten(value: unknown): void {
    const number = this.#stale.get(value);
    if (number !== undefined) this.#retired.add(number);
  }

  /** The numbers of the objects that were changed or written out again. */
  retired(): number[] {
    return [...this.#retired];
  }

  #findHolders(): Map<unknown, number[]> {
    const holders = new Map<unknown, number[]>();
    this.#before.forEach((snapshot, number) => {
      const parts = snapshot?.parts ?? [];
      for (let index = 0; index < parts.length; index++) {
        const part = parts[index];
        if (typeof part !== "object") continue;
        const known = holders.get(part);
        if (known) known.push(number);
        else holders.set(part, [number]);
      }
    });
    return holders;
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

  #decodeExcerpt({ type, count, v }: Container, number: number): object {
    const known = v as unknown[];
    this.#decodeItems(known);
    if (type === "Array") return excerptOfArray(number, count as number, known);
    return excerptOfKeyed(type as string, number, count as number, known);
  }

  #decodeOpaque(wire: Container): unknown {
    return revive(wire.$ as string, this.#decode(wire.v as Container) as Description);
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
        const value = wire.$ === "excerpt" ? this.#decodeExcerpt(wire, number) : this.#decodeOpaque(wire);
        this.#opaque.add(value);
        return (this.#numbered[number] = value);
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

/** Such a pattern is changed by `test` and `exec`, which do not look like writes. */
function keepsPosition(value: unknown): boolean {
  return value instanceof RegExp && (value.global || value.sticky);
}
