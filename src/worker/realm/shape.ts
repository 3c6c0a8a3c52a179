// Which objects JSON can carry as they are. This runs for every object of a result, so it rules out
// the rarer kinds of property only in a realm whose code could have made one.

const { isArray, prototype: arrayPrototype } = Array;
const { getOwnPropertyDescriptor, getPrototypeOf, isExtensible, keys, prototype: objectPrototype } = Object;
const { ownKeys } = Reflect;

/** Matches all code that writes an accessor, names a symbol or `arguments`, or compiles more code. */
const ODD_CODE = /\b[gs]et\b(?!\s*[(:,])|Symbol|\barguments\b|\beval\b|\bFunction\b/;

let oddities = false;

/** From now on, a property may be read-only, hidden, an accessor or keyed by a symbol. */
export function expectOddities(): void {
  oddities = true;
}

export function noticeCode(source: string): void {
  oddities ||= ODD_CODE.test(source);
}

/** Whether the property is as an assignment to a name makes it. */
function isOrdinary(object: object, key: PropertyKey): boolean {
  const found = getOwnPropertyDescriptor(object, key);
  return typeof key === "string" && Boolean(found?.writable && found.enumerable && found.configurable);
}

/** Whether `value` is an array with no holes and nothing but its items. */
export function isPlainArray(value: object): value is unknown[] {
  if (!isArray(value) || getPrototypeOf(value) !== arrayPrototype || !isExtensible(value)) return false;
  const names = ownKeys(value);
  if (names.length !== value.length + 1 || names[value.length] !== "length") return false;
  return !oddities || names.every((name) => name === "length" || isOrdinary(value, name));
}

/** The keys of `value`, if it is what a literal without accessors or symbols makes. */
export function plainKeys(value: object): string[] | undefined {
  if (getPrototypeOf(value) !== objectPrototype || !isExtensible(value)) return undefined;
  const names = keys(value);
  // A built-in such as `Math` has only hidden properties.
  if (!oddities && names.length > 0) return names;
  return ownKeys(value).every((name) => isOrdinary(value, name)) ? names : undefined;
}
