/** As `JSON.stringify`, but a `TypeError` for what that would silently empty: a Map, a promise, NaN and the like. */
export function toJson(value: unknown): string {
  const text = JSON.stringify(value, (_, part: unknown) => {
    if (typeof part === "number" && !Number.isFinite(part)) throw new TypeError(`JSON has no ${String(part)}`);
    if (typeof part === "object" && part !== null && Symbol.toStringTag in part) {
      throw new TypeError(`JSON has no ${String(part[Symbol.toStringTag])}`);
    }
    return part;
  }) as string | undefined;
  if (text === undefined) throw new TypeError(`JSON has no ${typeof value}`);
  return text;
}
