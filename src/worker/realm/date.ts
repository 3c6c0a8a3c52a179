// Date, with the turn's start for a clock and the host's time zone. QuickJS's own local time is an
// hour off around a change of the clocks, so every local method goes through its UTC twin.

import { parseDate } from "./date_parser.ts";
import { defineHidden, defineMethods, once } from "./define.ts";
import type { Host } from "./host.ts";
import { refuseBuiltin } from "./refusal.ts";
import { offsetName, zoneName } from "./zone_names.ts";
import { posixOffsets } from "./zone_rules.ts";

export const NativeDate = Date;

type Method = (this: Date, ...parts: unknown[]) => number;

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const LAST_TIME = 100_000_000 * DAY;
const FIELDS = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"];

let host: Host;
let now = 0;

export function setNow(time: number): void {
  now = time;
}

export const localZone = () => host.timeZone;

const localOffsets = once(() => posixOffsets(host.timeZone) ?? ((time: number) => host.utcOffset(time)));

export const offsetAt = (time: number) => (time === time ? localOffsets()(time) : NaN);

/** A date whose UTC fields are the local fields of `date`. */
function shifted(date: Date): Date {
  const time = date.getTime();
  return new NativeDate(time + offsetAt(time));
}

/** A local time that occurs twice or never is read with the offset from before the change. */
function fromLocal(local: number): number {
  const before = offsetAt(local - DAY);
  const after = offsetAt(local + DAY);
  const isAfter =
    before !== after && offsetAt(local - before) !== before && offsetAt(local - after) === after;
  return local - (isAfter ? after : before);
}

function parse(text: unknown): number {
  const { time, isLocal } = parseDate(`${text as string}`);
  const universal = isLocal ? fromLocal(time) : time;
  return Math.abs(universal) <= LAST_TIME ? universal : NaN;
}

function toPrimitive(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Symbol.toPrimitive in value) return refuseBuiltin();
  const plain: unknown = "valueOf" in value ? value.valueOf() : value;
  return typeof plain === "object" && plain !== null ? `${value as unknown as string}` : plain;
}

function timeOf(parts: unknown[]): number {
  if (parts.length === 0) return now;
  if (parts.length > 1) return fromLocal(NativeDate.UTC(...(parts as [number, number])));
  if (parts[0] instanceof NativeDate) return parts[0].getTime();
  const value = toPrimitive(parts[0]);
  return typeof value === "string" ? parse(value) : (value as number);
}

function toDateString(this: Date): string {
  const text = shifted(this).toUTCString();
  const [weekday, day, month, year] = text.split(/,? /);
  return year === undefined ? text : `${weekday} ${month} ${day} ${year}`;
}

function toTimeString(this: Date): string {
  const time = this.getTime();
  if (Number.isNaN(time)) return "Invalid Date";
  const offset = offsetAt(time);
  const name = zoneName(host.timeZone, time, offset / HOUR) ?? refuseBuiltin();
  const clock = shifted(this).toUTCString().slice(-12, -4);
  return `${clock} ${offsetName(offset / HOUR, "long").replace(":", "")} (${name})`;
}

function toString(this: Date): string {
  return Number.isNaN(this.getTime()) ? "Invalid Date" : `${this.toDateString()} ${this.toTimeString()}`;
}

function getTimezoneOffset(this: Date): number {
  return Math.trunc(-offsetAt(this.getTime()) / 60_000) + 0;
}

function getYear(this: Date): number {
  return this.getFullYear() - 1900;
}

function installLocalFields(methods: Record<string, Method>): void {
  for (const field of [...FIELDS, "Day"]) {
    const get = methods[`getUTC${field}`];
    methods[`get${field}`] = function () {
      return get.call(shifted(this));
    };
  }
  for (const field of FIELDS) {
    const set = methods[`setUTC${field}`];
    methods[`set${field}`] = function (...parts) {
      return this.setTime(fromLocal(set.apply(shifted(this), parts)));
    };
  }
}

export function installDate(given: Host): void {
  host = given;
  const { prototype } = NativeDate;
  installLocalFields(prototype as unknown as Record<string, Method>);
  defineMethods(prototype, { toString, toDateString, toTimeString, getTimezoneOffset, getYear });
  defineMethods(prototype, { setYear: refuseBuiltin });

  function TurnDate(...parts: unknown[]): Date | string {
    const target: unknown = new.target;
    if (target === undefined) return new NativeDate(now).toString();
    if (target === TurnDate) return new NativeDate(timeOf(parts));
    return Reflect.construct(NativeDate, [timeOf(parts)], target as DateConstructor);
  }
  TurnDate.prototype = prototype;
  defineHidden(TurnDate, "name", "Date");
  defineMethods(TurnDate, { now: () => now, parse, UTC: NativeDate.UTC });
  defineHidden(prototype, "constructor", TurnDate);
  defineHidden(globalThis, "Date", TurnDate);
}
