// Every difference between a realm's globals and QuickJS's own is made from here.

import { structuredClone } from "./clone.ts";
import { localeCompare } from "./collation.ts";
import { installDate } from "./date.ts";
import { defineComputed, defineMethods } from "./define.ts";
import { atob, btoa, textEncoderClass } from "./encodings.ts";
import { installErrors } from "./errors.ts";
import type { Host } from "./host.ts";
import { installLocales } from "./locale.ts";
import { installRandom } from "./random.ts";
import { end, refuseBuiltin } from "./refusal.ts";
import { expectOddities } from "./shape.ts";
import { installSort } from "./sort.ts";
import { installUrl } from "./url.ts";

/** What Node has and a realm lacks, or has otherwise. An error that code can catch would hide that. */
const REFUSED: [object, string][] = [
  [
    globalThis,
    "Intl Buffer TextDecoder Blob FormData Headers AbortController DOMException crypto performance",
  ],
  [globalThis, "setTimeout setInterval setImmediate clearTimeout clearInterval queueMicrotask"],
  [globalThis, "WeakRef FinalizationRegistry WebAssembly Atomics Proxy"],
  [Array, "fromAsync"],
  [JSON, "rawJSON isRawJSON"],
  [RegExp, "$1 $2 $3 $4 $5 $6 $7 $8 $9 $& input lastMatch lastParen leftContext rightContext"],
];

/** What QuickJS has and Node 22 lacks. */
const REMOVED: [object, string][] = [
  [globalThis, "InternalError Float16Array"],
  [Error, "isError"],
  [Map.prototype, "getOrInsert getOrInsertComputed"],
  [WeakMap.prototype, "getOrInsert getOrInsertComputed"],
  [Math, "f16round sumPrecise"],
  [RegExp, "escape"],
  [Promise, "try"],
  [Set, "groupBy"],
  [(globalThis as { Iterator?: object }).Iterator ?? {}, "concat"],
];

const CONSOLE = "log info warn error debug trace table dir assert group groupEnd time timeEnd count";

type Method = (this: unknown, ...parts: unknown[]) => unknown;

/** Makes the method `name` call `notice` with its arguments first. */
function watch(owner: object, name: string, notice: (parts: unknown[]) => void): void {
  const methods = owner as Record<string, Method>;
  const method = methods[name];
  methods[name] = function (...parts) {
    notice(parts);
    return method.apply(this, parts);
  };
}

/** A few languages have their own rules for letter case, and QuickJS knows none. */
function refuseSpecialCasing([locales]: unknown[]): void {
  if (locales !== undefined && /\b(?:tr|az|lt|el|hy)\b/i.test(String(locales))) refuseBuiltin();
}

/** A promise's callbacks would run after the computation, where a realm has no time. */
function refusePromise(): never {
  return end({ unsupported: "other" });
}

function silentConsole(): object {
  return Object.fromEntries(CONSOLE.split(" ").map((name) => [name, () => undefined]));
}

export function installGlobals(host: Host): void {
  installErrors();
  installDate(host);
  installLocales();
  installUrl(host);
  installRandom();
  installSort();
  defineMethods(globalThis, { atob, btoa, structuredClone, console: silentConsole() });
  defineComputed(globalThis, "TextEncoder", textEncoderClass);
  defineMethods(Error, { captureStackTrace: () => undefined });
  defineMethods(Promise.prototype, { then: refusePromise });

  defineMethods(String.prototype, { localeCompare });
  watch(String.prototype, "toLocaleLowerCase", refuseSpecialCasing);
  watch(String.prototype, "toLocaleUpperCase", refuseSpecialCasing);

  watch(Object, "defineProperty", expectOddities);
  watch(Object, "defineProperties", expectOddities);
  watch(Object, "create", (parts) => parts.length > 1 && expectOddities());
  watch(Reflect, "defineProperty", expectOddities);

  for (const [owner, names] of REFUSED) {
    for (const name of names.split(" ")) defineComputed(owner, name, refuseBuiltin);
  }
  for (const [owner, names] of REMOVED) {
    for (const name of names.split(" ")) Reflect.deleteProperty(owner, name);
  }
}
