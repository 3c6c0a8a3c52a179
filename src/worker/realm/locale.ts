// toLocaleString and its kin in English, as Node 22 writes them with CLDR 48.

import { NativeDate } from "./date.ts";
import { defineMethods } from "./define.ts";
import { type DateParts, formatDate } from "./locale_date.ts";
import { formatNumber } from "./locale_number.ts";
import { localeOf, Options } from "./locale_options.ts";

interface Localized {
  toLocaleString(locales: unknown, options: unknown): string;
}

function ofNumber(this: number | bigint, locales: unknown, options: unknown): string {
  return formatNumber(this.valueOf(), localeOf(locales), new Options(options));
}

function ofDate(parts: DateParts) {
  return function (this: Date, locales: unknown, options: unknown): string {
    const time = this.getTime();
    return Number.isNaN(time) ? "Invalid Date" : formatDate(time, parts, localeOf(locales), new Options(options));
  };
}

/** QuickJS's own does not hand on its arguments. */
function ofList(this: ArrayLike<Localized | null | undefined>, locales: unknown, options: unknown): string {
  return Array.from(this, (item) => (item == null ? "" : `${item.toLocaleString(locales, options)}`)).join();
}

export function installLocales(): void {
  defineMethods(Number.prototype, { toLocaleString: ofNumber });
  defineMethods(BigInt.prototype, { toLocaleString: ofNumber });
  defineMethods(Array.prototype, { toLocaleString: ofList });
  defineMethods(Object.getPrototypeOf(Uint8Array.prototype) as object, { toLocaleString: ofList });
  defineMethods(NativeDate.prototype, {
    toLocaleString: ofDate("both"),
    toLocaleDateString: ofDate("date"),
    toLocaleTimeString: ofDate("time"),
  });
}
