// Math.random follows the core's seed, so that a resumed plan draws what it drew before.

import { defineMethods } from "./define.ts";

let seed = "";
let draw: (() => number) | undefined;

/** Takes 32 hexadecimal digits. */
export function setSeed(digits: string): void {
  seed = digits;
}

/** The generator sfc32, which gives 32 bits at a time. */
function generator(): () => number {
  let [a, b, c, count] = [0, 8, 16, 24].map((at) => parseInt(seed.slice(at, at + 8), 16));
  return () => {
    const word = (a + b + count) | 0;
    count = (count + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + word) | 0;
    return word >>> 0;
  };
}

export function installRandom(): void {
  defineMethods(Math, {
    random() {
      draw ??= generator();
      return ((draw() >>> 11) * 2 ** 32 + draw()) / 2 ** 53;
    },
  });
}
