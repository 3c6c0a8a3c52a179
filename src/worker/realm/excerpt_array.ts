// An array as a row of pieces: items that the realm has, and spans of an input's items that it lacks.

import { defineMethods } from "./define.ts";
import { type Encode, type Excerpt, excerpts, guesses, NativeProxy, needWhole, trapsThatCall } from "./excerpt.ts";
import { isPlainArray } from "./shape.ts";

/** Past either, the code is going through the array. */
const MOST_GUESSES = 8;
const MOST_PIECES = 64;

const { isArray } = Array;
const native = Array.prototype as unknown as Record<string, (this: unknown, ...parts: unknown[]) => unknown>;
const { slice } = Array.prototype;

interface Source {
  number: number;
  /** Stands in for any item that is missing, so that the code gets far enough to show what it needs. */
  sample: unknown;
  guessed: Set<number>;
}

interface Span {
  source: Source;
  from: number;
  length: number;
}

type Piece = Span | unknown[];

function indexOf(key: string | symbol): number {
  const index = typeof key === "string" ? +key >>> 0 : -1;
  return `${index}` === key ? index : -1;
}

/** A position as `slice` and `splice` take it. */
function position(given: unknown, length: number): number {
  const index = Math.trunc(+(given as number)) || 0;
  return index < 0 ? Math.max(length + index, 0) : Math.min(index, length);
}

class List implements Excerpt {
  readonly proxy: unknown[];
  #pieces: Piece[] = [];
  readonly #sources = new Set<number>();
  length = 0;

  constructor(pieces: Piece[], number?: number) {
    if (number !== undefined) this.#sources.add(number);
    this.#take(pieces);
    this.proxy = new NativeProxy([], {
      ...trapsThatCall(this.giveUp),
      get: (target, key) => {
        const index = indexOf(key);
        return index >= 0 ? this.#item(index) : key === "length" ? this.length : (Reflect.get(target, key) as unknown);
      },
      has: (target, key) => (indexOf(key) >= 0 ? indexOf(key) < this.length : key in target),
      set: (_, key, value, receiver) => receiver === this.proxy ? this.#set(key, value) : this.giveUp(),
    }) as unknown[];
    excerpts.set(this.proxy, this);
  }

  readonly giveUp = (): never => needWhole(this.#sources);

  /** Copies of the pieces from one index to another. */
  cut(from = 0, to = this.length): Piece[] {
    const pieces: Piece[] = [];
    for (const piece of this.#pieces) {
      const start = Math.max(from, 0);
      const stop = Math.min(to, piece.length);
      if (start < stop) {
        pieces.push(
          isArray(piece)
            ? (slice.call(piece, start, stop) as unknown[])
            : { source: piece.source, from: piece.from + start, length: stop - start },
        );
      }
      from -= piece.length;
      to -= piece.length;
    }
    return pieces;
  }

  /** Puts `items` in place of those from one index to another, and returns the pieces that it took out. */
  replace(from: number, to: number, items: unknown[]): Piece[] {
    const taken = this.cut(from, to);
    this.#take([...this.cut(0, from), items, ...this.cut(to)]);
    return taken;
  }

  contents(): unknown[] {
    return this.#pieces.flat();
  }

  write(encode: Encode): string {
    const written = this.#pieces.map((piece) =>
      isArray(piece)
        ? `[${piece.map(encode).join()}]`
        : `{"of":${piece.source.number},"from":${piece.from},"to":${piece.from + piece.length}}`,
    );
    return `{"$":"joined","v":[${written.join()}]}`;
  }

  #take(pieces: Piece[]): void {
    this.#pieces = [];
    this.length = 0;
    for (const piece of pieces) {
      const last = this.#pieces.at(-1);
      if (isArray(piece) && isArray(last)) for (const item of piece) last.push(item);
      else if (piece.length > 0) this.#pieces.push(piece);
      if (!isArray(piece)) this.#sources.add(piece.source.number);
      this.length += piece.length;
    }
    if (this.#pieces.length > MOST_PIECES) this.giveUp();
  }

  #item(index: number): unknown {
    for (const piece of this.#pieces) {
      if (index >= piece.length) {
        index -= piece.length;
        continue;
      }
      if (isArray(piece)) return piece[index];
      const { number, guessed, sample } = piece.source;
      if (!guessed.has(piece.from + index)) guesses.push([number, piece.from + index]);
      return guessed.add(piece.from + index).size > MOST_GUESSES ? needWhole([number]) : sample;
    }
    return undefined;
  }

  #set(key: string | symbol, value: unknown): true {
    if (key === "length" && value === this.length) return true;
    const index = key === "length" && typeof value === "number" ? indexOf(`${value}`) : indexOf(key);
    if (index < 0 || index > this.length) this.giveUp();
    const last = this.#pieces.at(-1);
    if (key === "length") {
      this.replace(index, this.length, []);
    } else if (isArray(last) && index >= this.length - last.length) {
      last[index - this.length + last.length] = value;
      this.length = Math.max(this.length, index + 1);
    } else {
      this.replace(index, index + 1, [value]);
    }
    return true;
  }
}

function listOf(value: unknown): List | undefined {
  const excerpt = excerpts.get(value);
  return excerpt instanceof List ? excerpt : undefined;
}

function arrayOf(pieces: Piece[]): unknown[] {
  return pieces.every(isArray) ? pieces.flat() : new List(pieces).proxy;
}

function splice(list: List, start: unknown, count: unknown, items: unknown[]): unknown[] {
  const from = position(start, list.length);
  return arrayOf(list.replace(from, from + position(Math.max(count as number, 0), list.length - from), items));
}

/** The methods that move items without looking at them. The engine's own would read each one. */
const MOVERS: Record<string, (list: List, parts: unknown[]) => unknown> = {
  slice: (list, [start, stop = Infinity]) => arrayOf(list.cut(position(start, list.length), position(stop, list.length))),
  splice: (list, parts) => splice(list, parts[0], parts.length === 1 ? Infinity : parts[1], parts.slice(2)),
  shift: (list) => splice(list, 0, 1, [])[0],
  pop: (list) => splice(list, -1, 1, [])[0],
  unshift: (list, items) => (list.replace(0, 0, items), list.length),
};

let installed = false;

function installMovers(): void {
  installed = true;
  for (const name in MOVERS) {
    const method = native[name];
    native[name] = function (...parts) {
      const list = listOf(this);
      return list ? MOVERS[name](list, parts) : method.apply(this, parts);
    };
  }
  const nativeConcat = native.concat;
  defineMethods(native, {
    concat(this: unknown, ...parts: unknown[]): unknown {
      const all = [this, ...parts];
      const some = listOf(all.find(listOf));
      if (!some || !isArray(this)) return nativeConcat.apply(this, parts);
      const piecesOf = (part: unknown): Piece[] => {
        if (!isArray(part)) return [[part]];
        return part.includes(undefined) && !isPlainArray(part) ? some.giveUp() : [slice.call(part) as unknown[]];
      };
      return arrayOf(all.flatMap((part) => listOf(part)?.cut() ?? piecesOf(part)));
    },
  });
}

/** `known` has indexes, in order, each followed by its item. */
export function excerptOfArray(number: number, count: number, known: unknown[]): unknown[] {
  if (!installed) installMovers();
  const source: Source = { number, sample: known[1], guessed: new Set() };
  const pieces: Piece[] = [];
  let from = 0;
  for (let at = 0; at < known.length; at += 2) {
    const index = known[at] as number;
    pieces.push({ source, from, length: index - from }, [known[at + 1]]);
    from = index + 1;
  }
  return new List([...pieces, { source, from, length: count - from }], number).proxy;
}

// Code writes `[...a, b]` as `joined([...items(a), b])`, since a spread would read each item.

class Spread {
  constructor(readonly pieces: Piece[]) {}
}

export function items(iterable: unknown): unknown {
  const list = installed ? listOf(iterable) : undefined;
  return list ? [new Spread(list.cut())] : iterable;
}

export function joined(array: unknown[]): unknown[] {
  if (!installed || !array.some((item) => item instanceof Spread)) return array;
  return arrayOf(array.flatMap((item) => (item instanceof Spread ? item.pieces : [[item]])));
}
