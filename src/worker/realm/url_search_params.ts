import { defineHidden, defineProperty, once } from "./define.ts";

type Pair = [name: string, value: string];

export interface Query {
  pairs: Pair[];
  /** Whether a URL that owns these parameters has yet to take them up. */
  edited: boolean;
}

export const queries = new WeakMap<object, Query>();

/** The value as a string without lone surrogates. */
export function usv(value: unknown): string {
  return `${value as string}`.toWellFormed();
}

/** An escaped UTF-8 sequence, or as much of one as gives a single U+FFFD. */
const escapedSequence = once(() => {
  const tail = "%[89ab][\\da-f]";
  const threeBytes = `(?:%e0%[ab][\\da-f]|%ed%[89][\\da-f]|%e[1-9abcef]${tail})(?:${tail})?`;
  const fourBytes = `(?:%f0%[9ab][\\da-f]|%f4%8[\\da-f]|%f[1-3]${tail})(?:${tail}){0,2}`;
  return new RegExp(`%(?:c[2-9a-f]|d[\\da-f])${tail}|${threeBytes}|${fourBytes}|%[\\da-f]{2}`, "gi");
});

function decodeSequence(sequence: string): string {
  try {
    return decodeURIComponent(sequence);
  } catch {
    return "\ufffd";
  }
}

function decode(text: string): string {
  const spaced = text.replaceAll("+", " ");
  return spaced.includes("%") ? spaced.replace(escapedSequence(), decodeSequence) : spaced;
}

function encode(text: string): string {
  return encodeURIComponent(text)
    .replace(/[!'()~]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll("%20", "+");
}

export function parseQuery(text: string): Pair[] {
  const fields = (text.startsWith("?") ? text.slice(1) : text).split("&").filter(Boolean);
  return fields.map((field) => {
    const equals = field.indexOf("=");
    return equals < 0
      ? [decode(field), ""]
      : [decode(field.slice(0, equals)), decode(field.slice(equals + 1))];
  });
}

export function serializeQuery(pairs: Pair[]): string {
  return pairs.map(([name, value]) => `${encode(name)}=${encode(value)}`).join("&");
}

function toPair(given: unknown): Pair {
  const pair =
    typeof given === "object" && given !== null && Symbol.iterator in given ? [...(given as [])] : [];
  if (pair.length !== 2) throw new TypeError("Each query pair must be an iterable [name, value] tuple");
  return [usv(pair[0]), usv(pair[1])];
}

function toPairs(given: unknown): Pair[] {
  if (given === undefined || given === null) return [];
  if (typeof given !== "object") return parseQuery(usv(given));
  return Array.from(Symbol.iterator in given ? (given as Iterable<unknown>) : Object.entries(given), toPair);
}

const pairsOf = (params: object) => (queries.get(params) as Query).pairs;

function edit(params: object, pairs: Pair[]): void {
  Object.assign(queries.get(params) as Query, { pairs, edited: true });
}

/** Like an array's iterator, it sees the edits made while it runs. */
function* iterate<T>(params: object, pick: (pair: Pair) => T): Generator<T> {
  for (let index = 0; index < pairsOf(params).length; index++) yield pick(pairsOf(params)[index]);
}

function matcher(name: unknown, value?: unknown): (pair: Pair) => boolean {
  const wantedName = usv(name);
  const wantedValue = value === undefined ? undefined : usv(value);
  return (pair) => pair[0] === wantedName && (wantedValue === undefined || pair[1] === wantedValue);
}

export const searchParamsClass = once(() => {
  class URLSearchParams {
    constructor(given?: unknown) {
      queries.set(this, { pairs: toPairs(given), edited: false });
    }

    get size(): number {
      return pairsOf(this).length;
    }

    get(name: unknown): string | null {
      return pairsOf(this).find(matcher(name))?.[1] ?? null;
    }

    getAll(name: unknown): string[] {
      return pairsOf(this)
        .filter(matcher(name))
        .map((pair) => pair[1]);
    }

    has(name: unknown, value?: unknown): boolean {
      return pairsOf(this).some(matcher(name, value));
    }

    append(name: unknown, value: unknown): void {
      const pairs = pairsOf(this);
      pairs.push([usv(name), usv(value)]);
      edit(this, pairs);
    }

    delete(name: unknown, value?: unknown): void {
      const matches = matcher(name, value);
      edit(
        this,
        pairsOf(this).filter((pair) => !matches(pair)),
      );
    }

    set(name: unknown, value: unknown): void {
      const first = pairsOf(this).findIndex(matcher(name));
      this.delete(name);
      const pairs = pairsOf(this);
      pairs.splice(first < 0 ? pairs.length : first, 0, [usv(name), usv(value)]);
    }

    sort(): void {
      edit(
        this,
        pairsOf(this).sort(([a], [b]) => Number(a > b) - Number(a < b)),
      );
    }

    forEach(visit: (value: string, name: string, params: this) => void, self?: unknown): void {
      for (const [name, value] of this.entries()) visit.call(self, value, name, this);
    }

    keys(): Iterable<string> {
      return iterate(this, (pair) => pair[0]);
    }

    values(): Iterable<string> {
      return iterate(this, (pair) => pair[1]);
    }

    entries(): Iterable<Pair> {
      return iterate(this, (pair): Pair => [...pair]);
    }

    toString(): string {
      return serializeQuery(pairsOf(this));
    }
  }

  defineHidden(URLSearchParams.prototype, Symbol.iterator, URLSearchParams.prototype.entries);
  defineProperty(URLSearchParams.prototype, Symbol.toStringTag, { value: "URLSearchParams" });
  return URLSearchParams;
});
