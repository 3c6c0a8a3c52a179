// Numbers in English. As in Node, what is rounded is the shortest decimal that stands for the number,
// so 1.005 becomes 1.01, where toFixed gives 1.00.

import { currencyDecimals, currencySymbol } from "./locale_currency.ts";
import type { Locale, Options } from "./locale_options.ts";
import { refuseBuiltin } from "./refusal.ts";

/** 0.`digits` times ten to the power of `point`, with no zero at either end of `digits`. Zero has the point 1. */
interface Decimal {
  digits: string;
  point: number;
}

/** How many decimals to show at least and at most, for a number with that `point`. */
type Precision = (point: number) => [number, number];

/** Whether to round away from zero, given the digits that are dropped and the last that stays. */
type Rounding = (dropped: string, last: number) => boolean;

function decimal(digits: string, point: number): Decimal {
  const first = digits.search(/[1-9]/);
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return first < 0 ? { digits: "", point: 1 } : { digits: digits.slice(first, end), point: point - first };
}

function magnitudeOf(value: number | bigint, scale: number): Decimal {
  const [mantissa, exponent = 0] = String(value).replace(/^-/, "").split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return decimal(whole + fraction, whole.length + Number(exponent) + scale);
}

function round(number: Decimal, precision: Precision, goesUp: Rounding): Decimal {
  const { digits, point } = number;
  const decimals = precision(point)[1];
  const count = point + decimals;
  if (count >= digits.length || digits === "") return number;
  const kept = BigInt(digits.slice(0, Math.max(count, 0)));
  const dropped = count < 0 ? `0${digits}` : digits.slice(count);
  const rounded = String(goesUp(dropped, Number(kept % 10n)) ? kept + 1n : kept);
  return decimal(rounded, rounded.length - decimals);
}

function roundingOf(options: Options, negative: boolean): Rounding {
  const halves = ["halfCeil", "halfFloor", "halfExpand", "halfTrunc", "halfEven"];
  const mode = options.choice("roundingMode", "ceil", "floor", "expand", "trunc", ...halves) ?? "halfExpand";
  const way = mode.replace("half", "").toLowerCase();
  const away = way === "expand" || way === (negative ? "floor" : "ceil");
  if (!halves.includes(mode)) return () => away;
  return (dropped, last) => (dropped === "5" ? away || (way === "even" && last % 2 === 1) : dropped > "5");
}

/** `least` and `most` are the decimals that the style has by default. */
function precisionOf(options: Options, least: number, most: number, compact: boolean): Precision {
  options.choice("roundingIncrement", 1);
  options.choice("roundingPriority", "auto");
  const fewest = options.count("minimumSignificantDigits", 1, 21);
  const significant = options.count("maximumSignificantDigits", fewest ?? 1, 21);
  if ((fewest ?? significant) !== undefined) return (point) => [(fewest ?? 1) - point, (significant ?? 21) - point];
  const minimum = options.count("minimumFractionDigits", 0, 100);
  const maximum = options.count("maximumFractionDigits", minimum ?? 0, 100);
  if (compact && (minimum ?? maximum) === undefined) return (point) => [0, Math.max(0, 2 - point)];
  return () => [minimum ?? Math.min(least, maximum ?? least), maximum ?? Math.max(most, minimum ?? most)];
}

/** The words for a thousand, a million and so on, after an empty one. */
function compactWords(locale: Locale, options: Options, style: string | undefined): string[] {
  const long = options.choice("compactDisplay", "short", "long") === "long";
  if (options.choice("notation", "standard", "compact") !== "compact") return [""];
  if (locale === "en-IN" || style === "percent") refuseBuiltin();
  if (long && style !== "currency") return ["", " thousand", " million", " billion", " trillion"];
  return locale === "en-GB" ? ["", "k", "m", "bn", "tn"] : ["", "K", "M", "B", "T"];
}

function grouped(whole: string, locale: Locale, shortest: number): string {
  if (whole.length < shortest) return whole;
  const size = locale === "en-IN" ? 2 : 3;
  const groups = [whole.slice(-3)];
  for (let end = whole.length - 3; end > 0; end -= size) groups.push(whole.slice(Math.max(end - size, 0), end));
  return groups.reverse().join();
}

function written({ digits, point }: Decimal, decimals: number, compact: boolean, locale: Locale, options: Options) {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "";
  let fraction = point > 0 ? digits.slice(point) : "0".repeat(-point) + digits;
  const strip = options.choice("trailingZeroDisplay", "auto", "stripIfInteger") === "stripIfInteger";
  if (fraction !== "" || !strip) fraction = fraction.padEnd(decimals, "0");
  const grouping = options.choice<boolean | string>("useGrouping", true, false, "always", "auto", "min2") ?? "auto";
  const shortest = grouping === false ? Infinity : grouping === "min2" || (compact && grouping === "auto") ? 5 : 4;
  const padded = whole.padStart(options.count("minimumIntegerDigits", 1, 21) ?? 1, "0");
  return grouped(padded, locale, shortest) + (fraction && `.${fraction}`);
}

function signOf(options: Options, negative: boolean, zero: boolean): string {
  const display = options.choice("signDisplay", "auto", "never", "always", "exceptZero", "negative");
  if (display === "never" || (zero && (display === "exceptZero" || display === "negative"))) return "";
  return negative ? "-" : display === "always" || display === "exceptZero" ? "+" : "";
}

export function formatNumber(value: number | bigint, locale: Locale, options: Options): string {
  const style = options.choice("style", "decimal", "percent", "currency");
  const code = options.text("currency")?.toUpperCase();
  if (code === undefined ? style === "currency" : !/^[A-Z]{3}$/.test(code)) refuseBuiltin();
  const currency = style === "currency" ? code : undefined;
  const display = options.choice("currencyDisplay", "symbol", "narrowSymbol", "code");
  const accounting = options.choice("currencySign", "standard", "accounting") === "accounting" && !!currency;
  options.choice("unit");
  options.choice("unitDisplay");

  const words = compactWords(locale, options, style);
  const compact = words.length > 1;
  if (accounting && (compact || locale === "en-IN")) refuseBuiltin();
  const least = currency ? currencyDecimals(currency) : 0;
  const precision = precisionOf(options, least, currency || style === "percent" ? least : 3, compact);
  const negative = value < 0 || Object.is(value, -0);
  const rounding = roundingOf(options, negative);

  const finite = typeof value === "bigint" || Number.isFinite(value);
  const exact = magnitudeOf(finite ? value : 0, style === "percent" ? 2 : 0);
  const stepOf = (point: number) => Math.min(Math.max(Math.floor((point - 1) / 3), 0), words.length - 1);
  const scaled = (step: number) => round({ ...exact, point: exact.point - 3 * step }, precision, rounding);
  // 999,999 rounds up to the next word.
  const first = stepOf(exact.point);
  const step = Math.max(first, stepOf(scaled(first).point + 3 * first));
  const number = scaled(step);

  let text = written(number, precision(number.point)[0], compact, locale, options) + words[step];
  if (!finite) text = Number.isNaN(value) ? "NaN" : "∞";
  if (style === "percent") text += "%";
  if (currency) {
    const symbol = currencySymbol(currency, locale, display);
    text = symbol + (finite && /[A-Za-z.]$/.test(symbol) ? "\u00a0" : "") + text;
  }
  const sign = signOf(options, negative, finite ? number.digits === "" : Number.isNaN(value));
  return accounting && sign === "-" ? `(${text})` : sign + text;
}
