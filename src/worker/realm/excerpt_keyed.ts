// An object, a `Map` or a `Set` of which the realm has some entries. Any other key is guessed to be absent.

import { type Encode, type Excerpt, excerpts, guesses, type Key, NativeProxy, needWhole, trapsThatCall } from "./excerpt.ts";
import { forEachPair } from "./opaque.ts";

const { stringify } = JSON;
/** Code that follows a chain of keys may never end on a wrong guess. */
const SPARE_MISSES = 1000;

class Entries implements Excerpt {
  /** As they came, and as they are now. */
  readonly #given = new Map<Key, unknown>();
  readonly #known = new Map<Key, unknown>();
  readonly #guessed = new Set<Key>();
  readonly #dropped = new Set<Key>();
  readonly #number: number;
  readonly #count: number;
  #misses = 0;

  constructor(number: number, count: number, entries: unknown[]) {
    this.#number = number;
    this.#count = count;
    forEachPair(entries, (key, value) => {
      this.#given.set(this.#plain(key), value);
      this.#known.set(key, value);
    });
  }

  readonly giveUp = (): never => needWhole([this.#number]);

  get size(): number {
    return this.#count - this.#given.size + this.#known.size;
  }

  has(key: unknown): key is Key {
    if (this.#known.has(key as Key)) return true;
    const plain = this.#plain(key);
    if (++this.#misses > this.#count + SPARE_MISSES) this.giveUp();
    if (!this.#given.has(plain) && !this.#guessed.has(plain)) guesses.push([this.#number, plain]);
    this.#guessed.add(plain);
    return false;
  }

  get(key: unknown): unknown {
    return this.has(key) ? this.#known.get(key) : undefined;
  }

  set(key: unknown, value: unknown): void {
    this.has(key);
    this.#known.set(key as Key, value);
  }

  delete(key: unknown): boolean {
    if (!this.has(key)) return false;
    if (this.#given.has(key)) this.#dropped.add(key);
    return this.#known.delete(key);
  }

  contents(): unknown[] {
    return [...this.#known, [...this.#dropped]].flat();
  }

  write(encode: Encode, isStale: (value: unknown) => boolean): string {
    const written: string[] = [];
    for (const [key, value] of this.#known) {
      const kept = this.#given.has(key) && !this.#dropped.has(key) && Object.is(value, this.#given.get(key));
      if (!kept || isStale(value)) written.push(stringify(key), encode(value));
    }
    return `{"$":"edited","of":${this.#number},"drop":${stringify([...this.#dropped])},"v":[${written.join()}]}`;
  }

  /** The core can look up only what JSON can spell. */
  #plain(key: unknown): Key {
    const isPlain = typeof key === "string" ? key.isWellFormed() : Number.isFinite(key);
    return isPlain ? (key as Key) : this.giveUp();
  }
}

function objectOver(entries: Entries): object {
  const owns = (key: string | symbol): boolean => typeof key === "string" && entries.has(key);
  const proxy: object = new NativeProxy(
    {},
    {
      ...trapsThatCall(entries.giveUp),
      get: (target, key) => (owns(key) ? entries.get(key) : (Reflect.get(target, key) as unknown)),
      has: (target, key) => owns(key) || key in target,
      getOwnPropertyDescriptor: (_, key) =>
        owns(key) ? { value: entries.get(key), writable: true, enumerable: true, configurable: true } : undefined,
      set(_, key, value, receiver) {
        if (key === "__proto__" || receiver !== proxy) entries.giveUp();
        entries.set(key, value);
        return true;
      },
      deleteProperty: (_, key) => (entries.delete(key), true),
    },
  );
  return proxy;
}

function collectionOver(entries: Entries, target: Map<unknown, unknown> | Set<unknown>): object {
  const methods: Record<string | symbol, (key: unknown, value: unknown) => unknown> = {
    has: (key) => entries.has(key),
    get: (key) => entries.get(key),
    delete: (key) => entries.delete(key),
    set: (key, value) => (entries.set(key, value), proxy),
    add: (key) => (entries.set(key, key), proxy),
  };
  const proxy: object = new NativeProxy(target, {
    ...trapsThatCall(entries.giveUp),
    get(_, key) {
      if (key === "size") return entries.size;
      const member = Reflect.get(target, key) as unknown;
      if (typeof member !== "function" || key === "constructor") return member;
      if (!Object.hasOwn(methods, key)) entries.giveUp();
      return function (this: unknown, first: unknown, second: unknown): unknown {
        return this === proxy ? methods[key](first, second) : entries.giveUp();
      };
    },
  });
  return proxy;
}

/** `known` has keys, each followed by its value. */
export function excerptOfKeyed(type: string, number: number, count: number, known: unknown[]): object {
  const entries = new Entries(number, count, known);
  const proxy = type === "Object" ? objectOver(entries) : collectionOver(entries, type === "Map" ? new Map() : new Set());
  excerpts.set(proxy, entries);
  return proxy;
}
