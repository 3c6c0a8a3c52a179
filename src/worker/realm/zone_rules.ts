// The offsets of time zones that the host does not supply: those written as a POSIX rule, and the
// well-known ones that code may name in a `timeZone` option.

/** Local time less UTC at a time since 1970, both in milliseconds. */
export type Offsets = (time: number) => number;

const { UTC } = Date;
const NativeDate = Date;
const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const AMERICAN = ",M3.2.0,M11.1.0";

/** A POSIX rule, the first year for which it is used, and its zones. A bare city is in the last region named. */
const KNOWN = `
HST10 2008 Pacific/Honolulu
AKST9AKDT 2008 America/Anchorage
PST8PDT 2008 America/Los_Angeles US/Pacific
MST7 2008 America/Phoenix
MST7MDT 2008 America/Denver Boise US/Mountain
CST6 2023 America/Mexico_City
CST6CDT 2008 America/Chicago US/Central
COT5 2008 America/Bogota Lima
EST5EDT 2008 America/New_York Toronto Detroit US/Eastern
AST4ADT 2008 America/Halifax
BRT3 2020 America/Sao_Paulo Argentina/Buenos_Aires
GMT0 2008 Atlantic/Reykjavik Africa/Accra
WET0WEST,M3.5.0/1,M10.5.0 2008 Europe/London Dublin Lisbon
CET-1CEST,M3.5.0,M10.5.0/3 2008 Europe/Amsterdam Belgrade Berlin Brussels Budapest Copenhagen Madrid Oslo
CET-1CEST,M3.5.0,M10.5.0/3 2008 Europe/Paris Prague Rome Stockholm Vienna Warsaw Zagreb Zurich
WAT-1 2008 Africa/Lagos
EET-2EEST,M3.5.0/3,M10.5.0/4 2008 Europe/Athens Bucharest Helsinki Kyiv Riga Sofia Tallinn Vilnius
IST-2IDT,M3.4.4/26,M10.5.0 2014 Asia/Jerusalem
SAST-2 2008 Africa/Johannesburg
MSK-3 2017 Europe/Moscow Istanbul Africa/Nairobi Asia/Riyadh
GST-4 2008 Asia/Dubai
PKT-5 2010 Asia/Karachi
IST-5:30 2008 Asia/Kolkata Calcutta
BST-6 2010 Asia/Dhaka
ICT-7 2008 Asia/Bangkok Ho_Chi_Minh Jakarta
CST-8 2010 Asia/Shanghai Hong_Kong Manila Singapore Taipei Kuala_Lumpur Australia/Perth
JST-9 2008 Asia/Tokyo Seoul
AEST-10 2008 Australia/Brisbane
AEST-10AEDT,M10.1.0,M4.1.0/3 2008 Australia/Melbourne Sydney
NZST-12NZDT,M9.5.0,M4.1.0/3 2008 Pacific/Auckland`;

/** "-5:30" in milliseconds. */
function duration(text: string): number {
  const [hours, minutes = 0, seconds = 0] = text.split(":").map((part) => Math.abs(Number(part)));
  return (text.startsWith("-") ? -1 : 1) * (hours * HOUR + minutes * 60_000 + seconds * 1000);
}

/** The local time in `year` that "M3.5.0/2", "J60" or "59" stands for. */
function change(text: string, year: number): number {
  const [date, time = "2"] = text.split("/");
  const [first, week, weekday] = date.replace(/[JM]/, "").split(".").map(Number);
  let day = UTC(year, 0, first + 1);
  if (date.startsWith("J")) day = first < 60 ? day - DAY : UTC(year, 2, first - 59);
  if (date.startsWith("M")) {
    day = UTC(year, first - 1, 1);
    day += (((weekday - new NativeDate(day).getUTCDay() + 7) % 7) + (week - 1) * 7) * DAY;
    if (day >= UTC(year, first, 1)) day -= 7 * DAY;
  }
  return day + duration(time);
}

function offsetsOfRule(rule: string): Offsets | undefined {
  const parts = /^(?:[a-z]{3,}|<.+?>)([-+]?[\d:]+)(?:([a-z]{3,}|<.+?>)([-+]?[\d:]+)?(,.+)?)?$/i.exec(rule);
  if (parts === null) return undefined;
  const [, , summerName, summerOffset, changes = AMERICAN] = parts as (string | undefined)[];
  const winter = 0 - duration(parts[1]);
  if (summerName === undefined) return () => winter;
  const summer = summerOffset === undefined ? winter + HOUR : 0 - duration(summerOffset);
  const [, first, last] = changes.split(",");
  return (time) => {
    const year = new NativeDate(time + winter).getUTCFullYear();
    const start = change(first, year) - winter;
    const end = change(last, year) - summer;
    return (start < end ? time >= start && time < end : time >= start || time < end) ? summer : winter;
  };
}

/** The offsets of `zone`, if it is a POSIX rule and not an IANA name. The host has checked its form. */
export function posixOffsets(zone: string): Offsets | undefined {
  return /^(?:EST5EDT|CST6CDT|MST7MDT|PST8PDT)$/.test(zone) ? undefined : offsetsOfRule(zone);
}

export function isUniversal(zone: string): boolean {
  return /^(?:Etc\/)?(?:UTC|GMT)$/i.test(zone);
}

/** The offset at `time` of the zone that a `timeZone` option names, if it is known. */
export function knownOffset(zone: string, time: number): number | undefined {
  if (isUniversal(zone)) return 0;
  if (/^[-+](?:[01]\d|2[0-3]):[0-5]\d$/.test(zone)) return duration(zone);
  if (/^Etc\/GMT[-+](?:\d|1[0-2])$/.test(zone)) return -duration(zone.slice(7));
  const city = zone.slice(zone.indexOf("/") + 1);
  for (const line of KNOWN.split("\n").filter((line) => line.includes(city))) {
    const [rule, since, ...names] = line.split(" ");
    let region = "";
    for (const name of names) {
      const full = /^(?:Africa|America|Asia|Atlantic|Australia|Europe|Pacific|US)\//.test(name);
      if (full) region = name.slice(0, name.indexOf("/") + 1);
      if (zone === (full ? name : region + name) && time >= UTC(Number(since), 0)) {
        return offsetsOfRule(rule)?.(time);
      }
    }
  }
  return undefined;
}
