// Dates in text, read as Node reads them. The language fixes only the ISO form; for the rest, engines
// differ, and mail and web pages are full of the rest.

export interface ParsedDate {
  /** The fields as a UTC time, less the zone's offset if there is one; NaN if the text is no date. */
  time: number;
  isLocal: boolean;
}

const INVALID: ParsedDate = { time: NaN, isLocal: false };
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const ZONE_HOURS = new Map(
  Object.entries({
    z: 0,
    ut: 0,
    utc: 0,
    gmt: 0,
    edt: -4,
    est: -5,
    cdt: -5,
    cst: -6,
    mdt: -6,
    mst: -7,
    pdt: -7,
    pst: -8,
  }),
);

/** The commonest forms, which every engine reads alike, and quickly. */
const TIMESTAMP =
  /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?:T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3})?Z)?$/;
/** The longest start that is an ISO date. Whatever follows, but for a `T`, is read freely. */
const ISO_DAY =
  /^(\d{4}|(?!-0{6})[+-]\d{6})(?!\d)(?:-(?:(0[1-9]|1[0-2])(?!\d)(?:-(?:(0[1-9]|[12]\d|3[01])(?!\d)|()))?|()))?/;
const ISO_TIME =
  /^t([01]\d|2[0-4]):([0-5]\d):?(?:(?<=:)([0-5]\d)(?:\.(\d+))?|(?<!:))(z|([+-])([01]\d|2[0-3]):?([0-5]\d))?$/;
/** Digits, a word, or any one other character. */
const TOKEN = /\d+|[^\0-@\s]+|[^]/g;

const { UTC, parse: parseNatively } = Date;

const isNumber = (token = "") => token >= "0" && token < ":";
const isWord = (token: string) => token >= "A" && token.trim() !== "";
const within = (value: number, low: number, high: number) => value >= low && value <= high;
/** Only the first nine digits that count are read. */
const valueOf = (digits: string) => Number(digits.replace(/^0+/, "").slice(0, 9));
const millisecondsOf = (digits: string) => Number(digits.slice(0, 3).padEnd(3, "0"));

/** Splits `text`, with a comment in parentheses as the one token `(`. */
function tokenize(text: string): string[] {
  let depth = 0;
  return (text.match(TOKEN) ?? []).filter((token) => {
    const wasOutside = depth === 0;
    if (token === "(") depth++;
    if (token === ")" && depth > 0) depth--;
    return wasOutside;
  });
}

/** The fields found so far. */
class Fields {
  /** Year, month and day, in an order yet to be decided. */
  day: number[] = [];
  namedMonth: number | undefined;
  yearComesFirst = false;
  /** Hour, minute, second and millisecond. All four are there once the time is complete. */
  time: number[] = [];
  /** 0 for AM, 12 for PM. */
  halfDay: number | undefined;
  zone: { sign: number; hours?: number; minutes?: number } | undefined;

  finishTime(last: number): void {
    this.time.push(last);
    while (this.time.length < 4) this.time.push(0);
  }

  continuesTime(value: number): boolean {
    return within(this.time.length, 1, 3) && value <= (this.time.length === 3 ? 999 : 59);
  }

  compose(): ParsedDate {
    const { zone } = this;
    const offset = zone ? zone.sign * ((zone.hours ?? 0) * 60 + (zone.minutes ?? 0)) * 60_000 : 0;
    return { time: this.#midnight() + this.#timeOfDay() - offset, isLocal: zone === undefined };
  }

  #midnight(): number {
    if (!within(this.day.length, 1, 3)) return NaN;
    const [first, second = 1, third = 1] = this.day;
    const startsWithYear = this.yearComesFirst || !within(first, 1, 31);
    let [year, month, day] = startsWithYear ? [first, second, third] : [third, first, second];
    if (this.namedMonth) {
      month = this.namedMonth;
      [year, day] = within(first, 1, 31) ? [second, first] : [first, second];
    }
    if (!this.yearComesFirst && within(year, 0, 99)) year += year < 50 ? 2000 : 1900;
    if (!within(month, 1, 12) || !within(day, 1, 31)) return NaN;
    // `UTC` would take a year under 100 for one of the 1900s. The calendar repeats every 400 years.
    if (within(year, 0, 99)) return UTC(year + 400, month - 1, day) - 146_097 * 86_400_000;
    return UTC(year, month - 1, day);
  }

  #timeOfDay(): number {
    const [given = 0, minute = 0, second = 0, millisecond = 0] = this.time;
    if (this.time.length > 4 || (this.halfDay !== undefined && given > 12)) return NaN;
    const hour = this.halfDay === undefined ? given : (given % 12) + this.halfDay;
    const time = ((hour * 60 + minute) * 60 + second) * 1000 + millisecond;
    return minute <= 59 && second <= 59 && millisecond <= 999 && time <= 86_400_000 ? time : NaN;
  }
}

/** Reads the forms that people write. Each `read` method returns false if the text is no date. */
class FreeForm {
  readonly #tokens: string[];
  readonly #fields: Fields;
  #at = 0;
  #sawNumber: boolean;

  constructor(text: string, fields: Fields) {
    this.#tokens = tokenize(text);
    this.#fields = fields;
    this.#sawNumber = fields.day.length > 0;
  }

  read(): boolean {
    while (this.#at < this.#tokens.length) {
      if (!this.#readToken(this.#tokens[this.#at++])) return false;
    }
    return true;
  }

  get #next(): string {
    return this.#tokens[this.#at] ?? "";
  }

  #skip(token: string): boolean {
    if (this.#next !== token) return false;
    this.#at++;
    return true;
  }

  #readToken(token: string): boolean {
    if (isNumber(token)) return this.#readNumber(valueOf(token));
    if (isWord(token)) return this.#readWord(token);
    const { zone, time } = this.#fields;
    const isSign = token === "+" || token === "-";
    if (isSign && (time.length > 0 || (zone?.hours === 0 && zone.minutes === 0)))
      return this.#readOffset(token);
    return !this.#sawNumber || !(isSign || token === ")");
  }

  #readNumber(value: number): boolean {
    const fields = this.#fields;
    this.#sawNumber = true;
    if (this.#skip(":")) {
      if (this.#skip(":")) return fields.time.push(value, 0) === 2;
      fields.time.push(value);
      this.#skip(".");
    } else if (this.#skip(".") && fields.continuesTime(value)) {
      if (!isNumber(this.#next)) return false;
      fields.time.push(value);
      if (fields.time.length < 4) fields.finishTime(millisecondsOf(this.#next));
      this.#at++;
    } else if (fields.zone?.hours !== undefined && fields.zone.minutes === undefined && value <= 59) {
      fields.zone.minutes = value;
    } else if (fields.continuesTime(value)) {
      fields.finishTime(value);
      return /^[\sz+-]?$/.test(this.#next);
    } else {
      fields.day.push(value);
      this.#skip("-");
    }
    return true;
  }

  #readWord(word: string): boolean {
    const fields = this.#fields;
    const month = MONTHS.indexOf(word.slice(0, 3)) + 1;
    const hours = ZONE_HOURS.get(word);
    if ((word === "am" || word === "pm") && fields.time.length > 0) {
      fields.halfDay = word === "am" ? 0 : 12;
    } else if (month > 0) {
      fields.namedMonth = month;
      this.#skip("-");
    } else if (hours !== undefined && this.#sawNumber) {
      fields.zone = { sign: hours < 0 ? -1 : 1, hours: Math.abs(hours), minutes: 0 };
    } else {
      // Other words may only lead, like a weekday.
      return !this.#sawNumber && !isNumber(this.#next);
    }
    return true;
  }

  #readOffset(mark: string): boolean {
    const sign = mark === "-" ? -1 : 1;
    const digits = isNumber(this.#next) ? this.#tokens[this.#at++] : "";
    const value = valueOf(digits);
    this.#sawNumber = true;
    if (this.#next === ":") this.#fields.zone = { sign, hours: value };
    else if (within(digits.length, 1, 2)) this.#fields.zone = { sign, hours: value, minutes: 0 };
    else this.#fields.zone = { sign, hours: Math.trunc(value / 100), minutes: value % 100 };
    return this.#next === ":" || within(digits.length, 1, 4);
  }
}

export function parseDate(given: string): ParsedDate {
  if (TIMESTAMP.test(given)) return { time: parseNatively(given), isLocal: false };
  const text = given.split("\0", 1)[0].replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  const fields = new Fields();
  const iso = ISO_DAY.exec(text);
  if (iso === null) return new FreeForm(text, fields).read() ? fields.compose() : INVALID;

  const [start, year, month, day, strayAfterMonth, strayAfterYear] = iso as (
    string | undefined
  )[] as string[];
  const rest = text.slice(start.length);
  fields.day = [year, month, day].filter(Boolean).map(Number);
  const isWhole = strayAfterMonth === undefined && strayAfterYear === undefined;
  if (!isWhole || (rest !== "" && !/^t(?![^\0-@\s])/.test(rest))) {
    return new FreeForm(rest, fields).read() ? fields.compose() : INVALID;
  }

  fields.yearComesFirst = true;
  fields.zone = { sign: 1 };
  if (rest !== "") {
    const time = ISO_TIME.exec(rest);
    if (time === null) return INVALID;
    const [, hour, minute, second = "0", fraction = "0", zone, sign, hours = "0", minutes = "0"] = time;
    if (hour === "24" && Number(fraction) > 0) return INVALID;
    fields.time = [Number(hour), Number(minute), Number(second), millisecondsOf(fraction)];
    fields.zone = zone
      ? { sign: sign === "-" ? -1 : 1, hours: Number(hours), minutes: Number(minutes) }
      : undefined;
  }
  return fields.compose();
}
