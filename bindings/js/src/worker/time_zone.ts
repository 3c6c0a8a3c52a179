const formats = new Map<string, Intl.DateTimeFormat>();
const LAST_TIME = 8.64e15;

/** Local time less UTC, in milliseconds, at `time`. A realm works out a POSIX rule by itself. */
export function utcOffset(timeZone: string, time: number): number {
  if (timeZone === "UTC") return 0;
  let format = formats.get(timeZone);
  if (!format) formats.set(timeZone, (format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" })));
  const text = format.format(Math.max(-LAST_TIME, Math.min(time, LAST_TIME)));
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT([+−-])(\d+):(\d+)(?::(\d+))?/.exec(text) ?? [];
  return (sign === "+" ? 1000 : -1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}
