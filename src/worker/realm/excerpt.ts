// A large input of which the realm has only a few parts (docs/protocol.md). The code gets a proxy that acts like
// the whole. For a part that it lacks, it guesses and tells the core, which runs the code again if that was wrong.

import { end } from "./refusal.ts";

export type Key = string | number;
export type Encode = (value: unknown) => string;

export interface Excerpt {
  /** All that it holds directly, as far as the realm knows. If this stays the same, so has the container. */
  contents(): unknown[];
  /** Its form in a reply. `isStale` tells of an input that is no longer as it came. */
  write(encode: Encode, isStale: (value: unknown) => boolean): string;
}

/** By proxy. */
export const excerpts = new Map<unknown, Excerpt>();

/** The number of an input, and a key that it was taken to lack, or an index whose item was made up. */
export const guesses: [number, Key][] = [];

/** Ends the computation, to run again with all of these inputs. */
export function needWhole(numbers: Iterable<number>): never {
  return end({ whole: [...new Set(numbers)] });
}

/** The traps for all that a proxy can't do with only some parts. */
export function trapsThatCall(giveUp: () => never): ProxyHandler<object> {
  return {
    set: giveUp,
    deleteProperty: giveUp,
    defineProperty: giveUp,
    getOwnPropertyDescriptor: giveUp,
    ownKeys: giveUp,
    preventExtensions: giveUp,
    setPrototypeOf: giveUp,
  };
}

/** Plans have no `Proxy`. */
export const NativeProxy = Proxy;
