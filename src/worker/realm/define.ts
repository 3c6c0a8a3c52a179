/** The engine's own, whatever globals.ts puts in its place. */
export const defineProperty = Object.defineProperty;

/** Adds a property as an assignment would, even one named `__proto__`. */
export function defineVisible(target: object, key: PropertyKey, value: unknown): void {
  defineProperty(target, key, { value, writable: true, configurable: true, enumerable: true });
}

/** Adds a property that is not enumerable, as the built-in ones are. */
export function defineHidden(target: object, key: PropertyKey, value: unknown): void {
  defineProperty(target, key, { value, writable: true, configurable: true, enumerable: false });
}

export function defineMethods(target: object, methods: Record<string, unknown>): void {
  for (const name in methods) defineHidden(target, name, methods[name]);
}

/** Adds a property whose value `get` makes at each use, until code assigns another. */
export function defineComputed(target: object, key: string, get: () => unknown): void {
  defineProperty(target, key, {
    get,
    set(this: object, value: unknown) {
      defineHidden(this, key, value);
    },
    configurable: true,
  });
}

/** A function that calls `make` once, when first needed. */
export function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}
