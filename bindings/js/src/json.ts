/** Walks what `JSON.stringify` has walked. A replacer would do the same, at several times the cost. */
function check(given: unknown, key: string | number): void {
  const toJSON = typeof given === "object" && given !== null ? (given as { toJSON?: unknown }).toJSON : undefined;
  const part: unknown = typeof toJSON === "function" ? toJSON.call(given, String(key)) : given;
  if (typeof part === "number" && !Number.isFinite(part)) throw new TypeError(`JSON has no ${String(part)}`);
  if (typeof part !== "object" || part === null) return;
  if (Symbol.toStringTag in part) throw new TypeError(`JSON has no ${String(part[Symbol.toStringTag])}`);
  if (Array.isArray(part)) part.forEach(check);
  else for (const name of Object.keys(part)) check((part as Record<string, unknown>)[name], name);
}

/** As `JSON.stringify`, but a `TypeError` for what that would silently empty: a Map, a promise, NaN and the like. */
export function toJson(value: unknown): string {
  const text = JSON.stringify(value) as string | undefined;
  if (text === undefined) throw new TypeError(`JSON has no ${typeof value}`);
  check(value, "");
  return text;
}
