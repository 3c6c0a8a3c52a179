// Dates and times in English. The options choose a pattern (locale_patterns.ts), which is then filled in.
// In times, h and H are the hour of 12 and of 24, m the minute, s the second, S its fraction, a the half
// of the day and z the zone.

import { localZone, NativeDate, offsetAt } from "./date.ts";
import type { Locale, Options } from "./locale_options.ts";
import { type Conventions, conventionsOf } from "./locale_patterns.ts";
import { refuseBuiltin } from "./refusal.ts";
import { shortZoneName, zoneName } from "./zone_names.ts";
import { isUniversal, knownOffset } from "./zone_rules.ts";

/** What a method writes when the options name no field. */
export type DateParts = "date" | "time" | "both";

/** Each field as its letters in a pattern, or empty. */
type Fields = Record<"E" | "y" | "M" | "d" | "h" | "m" | "s" | "S" | "z", string>;

const MONTHS = "January February March April May June July August September October November December";
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";
const STYLES = ["full", "long", "medium", "short"];
const LENGTHS = { numeric: 1, "2-digit": 2, short: 3, long: 4, narrow: 5 };
const AT = " 'at' ";

function fieldsOf(options: Options): Fields {
  const field = (letter: string, name: string, ...allowed: (keyof typeof LENGTHS)[]) => {
    const length = options.choice(name, ...allowed);
    return length === undefined ? "" : letter.repeat(LENGTHS[length]);
  };
  const number = (letter: string, name: string) => field(letter, name, "numeric", "2-digit");
  return {
    E: field("E", "weekday", "short", "long", "narrow").replace(/^EEE$/, "E"),
    y: number("y", "year"),
    M: field("M", "month", "numeric", "2-digit", "short", "long", "narrow"),
    d: number("d", "day"),
    h: number("h", "hour"),
    m: number("m", "minute"),
    s: number("s", "second"),
    S: "S".repeat(options.count("fractionalSecondDigits", 1, 3) ?? 0),
    z: field("z", "timeZoneName", "short", "long"),
  };
}

function hasTwelveHours(options: Options, { hours }: Conventions): boolean {
  const cycle = options.choice("hourCycle", "h12", "h23");
  return options.choice("hour12", true, false) ?? (cycle === undefined ? hours === 12 : cycle === "h12");
}

function datePattern(fields: Fields, { dates }: Conventions): string {
  const { E, y, M, d } = fields;
  const find = (key: string) => `|${dates}`.split(`|${key}=`).at(1)?.split("|")[0];
  const exact = find(`${E}${y.slice(0, 1)}${M}${M.length > 2 ? d.slice(0, 1) : d}!`);
  const kinds = [E, y, M.length > 2 ? "N" : M, d].map((field) => field.slice(0, 1)).join("");
  const pattern = kinds && (exact ?? find(kinds) ?? refuseBuiltin());
  return pattern.replace(/\b[EyMNd]\b/g, (letter) => (letter === "N" ? M : fields[letter as keyof Fields]));
}

function timePattern({ h, m, s, S, z }: Fields, twelve: boolean, locale: Locale): string {
  if ((S && !s) || (h && s && !m) || (!h && z && (m || s))) refuseBuiltin();
  const fraction = S && `.${S}`;
  if (!h) return m && s ? `mm:ss${fraction}` : (m || s).slice(0, 1) + fraction + z;
  if (S && locale === "en-GB" && h === "h" && !twelve) refuseBuiltin();
  const bare = locale === "en-GB" && m !== "" && (z ? s !== "" : m === "mm" && s !== "s");
  const hour = (twelve ? "h" : "H").repeat(twelve || bare ? h.length : 2);
  return hour + (m && ":mm") + (s && ":ss") + fraction + (twelve ? " a" : "") + (z && ` ${z}`);
}

function patternOfFields(given: Fields, parts: DateParts, twelve: boolean, locale: Locale): string {
  const fields = { ...given };
  const hasDate = fields.E + fields.y + fields.M + fields.d !== "";
  const hasTime = fields.h + fields.m + fields.s + fields.S !== "";
  if (!hasDate && (parts === "date" || (parts === "both" && !hasTime))) {
    Object.assign(fields, { y: "y", M: "M", d: "d" });
  }
  if (!hasTime && (parts === "time" || (parts === "both" && !hasDate))) {
    Object.assign(fields, { h: "h", m: "m", s: "s" });
  }
  const narrow = fields.E.length === 5 || fields.M.length === 5;
  if (narrow && (locale === "en-AU" || locale === "en-IN")) refuseBuiltin();
  if (locale === "en-AU" && fields.y === "yy" && fields.M.length < 3 && fields.d) refuseBuiltin();
  const date = datePattern(fields, conventionsOf(locale));
  const time = timePattern(fields, twelve, locale);
  if (!date || !time) return date + time;
  if (date === fields.E) {
    if (!fields.h || !fields.m || fields.S) refuseBuiltin();
    if (fields.z) return `${date}, ${time}`;
    return date + (locale === "en-IN" ? ", " : " ") + time.replace(/^H\b/, "HH");
  }
  return date + (fields.M === "MMMM" ? AT : ", ") + time;
}

function patternOfStyles(dateStyle: number, timeStyle: number, twelve: boolean, locale: Locale): string {
  const { styles, hours } = conventionsOf(locale);
  const hour = (twelve ? "h" : "H").repeat(twelve && hours === 12 ? 1 : 2);
  let date = styles.split("|")[dateStyle] ?? "";
  if (timeStyle < 0) return date;
  if (locale === "en-AU" && dateStyle === 0 && !twelve) date = date.replace(",", "");
  const time = `${hour}:mm${timeStyle < 3 ? ":ss" : ""}${twelve ? " a" : ""}${[" zzzz", " z"][timeStyle] ?? ""}`;
  return date ? date + (dateStyle < 2 ? AT : ", ") + time : time;
}

function patternOf(parts: DateParts, locale: Locale, options: Options): string {
  options.choice("calendar", "gregory");
  options.choice("formatMatcher", "best fit");
  options.choice("era");
  options.choice("dayPeriod");
  const fields = fieldsOf(options);
  const twelve = hasTwelveHours(options, conventionsOf(locale));
  const [date, time] = ["dateStyle", "timeStyle"].map((name) => STYLES.indexOf(options.choice(name, ...STYLES) ?? ""));
  if (date < 0 && time < 0) return patternOfFields(fields, parts, twelve, locale);
  const misplaced = (parts === "date" && time >= 0) || (parts === "time" && date >= 0);
  if (misplaced || Object.values(fields).join("") !== "") refuseBuiltin();
  return patternOfStyles(date, time, twelve, locale);
}

function named(name: string, length: number, short = name.slice(0, 3)): string {
  return length === 5 ? name[0] : length === 4 ? name : short;
}

export function formatDate(time: number, parts: DateParts, locale: Locale, options: Options): string {
  const pattern = patternOf(parts, locale, options);
  const chosen = options.text("timeZone");
  const zone = chosen ?? localZone();
  const isLocal = chosen === undefined || (chosen.includes("/") && chosen === localZone());
  const offset = isLocal ? offsetAt(time) : (knownOffset(zone, time) ?? refuseBuiltin());
  const local = new NativeDate(time + offset);
  if (!(local.getUTCFullYear() > 0)) refuseBuiltin();
  const { periods, months } = conventionsOf(locale);
  const hour = local.getUTCHours();

  function month(length: number): string {
    const name = MONTHS.split(" ")[local.getUTCMonth()];
    if (locale === "en-AU" && name.startsWith("Ju") && !/[dy]/.test(pattern)) return named(name, length);
    return named(name, length, months.split(" ").find((short) => short && name.startsWith(short)));
  }

  function nameOfZone(length: number): string | undefined {
    const hours = offset / 3_600_000;
    const name = zoneName(!isLocal && isUniversal(zone) ? "UTC" : zone, time, hours);
    if (length < 4) return name && shortZoneName(name, hours, locale);
    return locale === "en-US" || locale === "en-GB" || isUniversal(zone) ? name : undefined;
  }

  return pattern.replace(/'(.*?)'|([a-z])\2*/gi, ({ length }: string, quoted?: string, letter?: string) => {
    const number = (value: number) => String(length === 2 ? value % 100 : value).padStart(length, "0");
    switch (letter) {
      case "E":
        return named(WEEKDAYS.split(" ")[local.getUTCDay()], length);
      case "y":
        return number(local.getUTCFullYear());
      case "M":
        return length > 2 ? month(length) : number(local.getUTCMonth() + 1);
      case "d":
        return number(local.getUTCDate());
      case "h":
        return number(hour % 12 || 12);
      case "H":
        return number(hour);
      case "m":
        return number(local.getUTCMinutes());
      case "s":
        return number(local.getUTCSeconds());
      case "S":
        return String(1000 + local.getUTCMilliseconds()).slice(1, 1 + length);
      case "a":
        return periods[hour < 12 ? 0 : 1];
      case "z":
        return nameOfZone(length) ?? refuseBuiltin();
      default:
        return quoted ?? "";
    }
  });
}
