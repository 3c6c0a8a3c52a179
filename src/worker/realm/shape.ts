// Which objects JSON can carry as they are, and what a change to an object would show in.

import { describe } from "./opaque.ts";

const { isArray, prototype: arrayPrototype } = Array;
const { getOwnPropertyDescriptor, getPrototypeOf, isExtensible, prototype: objectPrototype } = Object;
const { entries, keys, values } = Object;
const { ownKeys } = Reflect;
const { toString: tagOf, __lookupGetter__: getterOf, __lookupSetter__: setterOf } = objectPrototype as {
  toString: () => string;
} & Record<"__lookupGetter__" | "__lookupSetter__", (key: string) => unknown>;

let attributesMayDiffer = false;

/** From now on, any property may be read-only or hidden, which takes longer to rule out. */
export function expectAttributes(): void {
  attributesMayDiffer = true;
}

/** Whether the property is as an assignment makes it. */
function isOrdinary(object: object, key: string): boolean {
  const found = getOwnPropertyDescriptor(object, key);
  return Boolean(found?.writable && found.enumerable && found.configurable);
}

/** Whether `value` is an array with no holes and nothing but its items. */
export function isPlainArray(value: object): value is unknown[] {
  if (!isArray(value) || getPrototypeOf(value) !== arrayPrototype || !isExtensible(value)) return false;
  const names = ownKeys(value);
  if (names.length !== value.length + 1 || names[value.length] !== "length") return false;
  return !attributesMayDiffer || names.every((name) => name === "length" || isOrdinary(value, name as string));
}

/** The keys of `value`, if it is what a literal without accessors or symbols makes. */
export function plainKeys(value: object): string[] | undefined {
  if (getPrototypeOf(value) !== objectPrototype || !isExtensible(value)) return undefined;
  const names = keys(value);
  if (names.length !== ownKeys(value).length || tagOf.call(value) !== "[object Object]") return undefined;
  for (let index = 0; index < names.length; index++) {
    const name = names[index];
    if (getterOf.call(value, name) || !name.isWellFormed()) return undefined;
    if ((value as Record<string, unknown>)[name] === undefined && setterOf.call(value, name)) return undefined;
    if (attributesMayDiffer && !isOrdinary(value, name)) return undefined;
  }
  return names;
}

/** A list that differs, item by item, once `value` itself has changed. It has all that `value` holds. */
export function stateOf(value: object): unknown[] {
  if (isPlainArray(value)) return ["array"].concat(value as never[]);
  const names = plainKeys(value);
  if (names) return ["object"].concat(names, values(value));
  const { tag, description } = describe(value);
  return [tag, entries(description)].flat(3);
}
