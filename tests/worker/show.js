// A value as text, with all that a plan could tell about it. Node and a realm both run this.
globalThis.show = function show(value, seen = []) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (seen.includes(value)) return `#${seen.indexOf(value)}`;
  seen.push(value);

  const parts = [];
  if (value instanceof Date) parts.push(value.getTime());
  if (value instanceof Array) parts.push(value.length);
  if (value instanceof RegExp) parts.push(String(value), value.lastIndex);
  if (value instanceof Error) parts.push(value.name, show(value.message), show(value.cause, seen));
  if (value instanceof Map || value instanceof Set) parts.push(show([...value], seen));
  if (value instanceof URL || value instanceof URLSearchParams) parts.push(String(value));
  for (const key of Object.keys(value)) parts.push(`${show(key)}: ${show(value[key], seen)}`);
  const locks = [Object.isExtensible, Object.isSealed, Object.isFrozen].map((is) => Number(is(value)));
  return `${Object.getPrototypeOf(value)?.constructor.name}/${locks.join("")}(${parts.join(", ")})`;
};
