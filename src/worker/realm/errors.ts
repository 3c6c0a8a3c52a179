// Errors as Node words them. Where QuickJS's wording cannot be translated, reading it is refused.

import { defineComputed, defineHidden } from "./define.ts";
import { jsonFault } from "./json_errors.ts";
import { forEachPair, type Described, type Description } from "./opaque.ts";
import { end, refuseBuiltin, type Verdict } from "./refusal.ts";

type ErrorType = new (message?: string) => Error;

/** The types that the engine throws, and code can too. */
const ENGINE_TYPES: ErrorType[] = [TypeError, RangeError, SyntaxError, ReferenceError, URIError];
const TYPES: ErrorType[] = [Error, EvalError, AggregateError as unknown as ErrorType, ...ENGINE_TYPES];
const InternalError = (globalThis as { InternalError?: ErrorType }).InternalError;

/** QuickJS's additions to an error, which do not cross to another realm. */
const PLACES = ["stack", "fileName", "lineNumber", "columnNumber"];

const TRANSLATIONS: [RegExp, string][] = [
  [/^cannot read property '(.{0,50})' of (undefined|null)$/, "Cannot read properties of $2 (reading '$1')"],
  [/^cannot set property '(.{0,50})' of (undefined|null)$/, "Cannot set properties of $2 (setting '$1')"],
  [/^'(.{0,50})' is not defined$/, "$1 is not defined"],
  [/^(.{0,50}) is not initialized$/, "Cannot access '$1' before initialization"],
  [/^Date value is NaN$/, "Invalid time value"],
  [/^invalid array length$/, "Invalid array length"],
  [/^empty array$/, "Reduce of empty array with no initial value"],
  [/^(?:BigInt )?division by zero$/, "Division by zero"],
  [/^Do not know how to serialize a BigInt$/, "$&"],
  [/^(?:malformed UTF-8|expecting hex digit|expecting %|expecting surrogate pair)$/, "URI malformed"],
];

/** Errors whose message is as in Node. */
const settled = new WeakSet<object>();
/** QuickJS's messages of the errors whose `message` is refused. */
const untranslated = new WeakMap<object, string>();

function withholdMessage(error: Error, message: string): void {
  untranslated.set(error, message);
  defineComputed(error, "message", refuseBuiltin);
}

/** The limit that an error of the engine's stands for, if it is one. */
export function limitOf(error: unknown): Verdict | undefined {
  if (InternalError === undefined || !(error instanceof InternalError)) return undefined;
  return { limit: error.message === "stack overflow" ? "depth" : "memory" };
}

/** Sees each thrown value before the code does, and returns it. */
export function caught(thrown: unknown): unknown {
  const limit = limitOf(thrown);
  if (limit) end(limit);
  if (!(thrown instanceof Error) || settled.has(thrown)) return thrown;
  settled.add(thrown);
  if (!ENGINE_TYPES.some((type) => thrown instanceof type)) return thrown;
  const { message } = thrown;
  const translation = TRANSLATIONS.find(([pattern]) => pattern.test(message));
  if (translation) thrown.message = message.replace(...translation);
  else withholdMessage(thrown, message);
  return thrown;
}

export function installErrors(): void {
  // What code constructs is in its own words.
  const settle = (error: Error) => (settled.add(error), error);
  const handler: ProxyHandler<ErrorType> = {
    construct: (type, parts, target) => settle(Reflect.construct(type, parts, target) as Error),
    apply: (type, _self, parts) => settle(Reflect.construct(type, parts) as Error),
  };
  for (const type of ENGINE_TYPES) {
    const watched = new Proxy(type, handler);
    defineHidden(globalThis, type.name, watched);
    defineHidden(type.prototype as object, "constructor", watched);
  }

  const { parse } = JSON;
  JSON.parse = (text, reviver) => {
    if (reviver && reviver.length > 2) refuseBuiltin(); // Node passes it the value's source text.
    const source = `${text}`;
    try {
      return parse(source, reviver) as unknown;
    } catch (error) {
      const message = error instanceof SyntaxError && jsonFault(source);
      throw message ? new SyntaxError(message) : caught(error);
    }
  };
}

export function isErrorPrototype(prototype: unknown): boolean {
  return TYPES.some((type) => type.prototype === prototype);
}

export function describeError(error: Error): Described {
  const type = TYPES.find((candidate) => candidate.prototype === Object.getPrototypeOf(error)) as ErrorType;
  const description: Description = { name: type.name };
  const hidden: unknown[] = [];
  const covered: string[] = [];
  for (const [key, found] of Object.entries(Object.getOwnPropertyDescriptors(error))) {
    if (found.enumerable) continue;
    covered.push(key);
    if (key === "message" && typeof found.value === "string") {
      description.message = found.value;
    } else if (key === "message" && found.get === refuseBuiltin) {
      description.message = untranslated.get(error);
      description.untranslated = true;
    } else if (!PLACES.includes(key)) {
      hidden.push(key, "value" in found ? found.value : end({ unsupported: "function" }));
    }
  }
  if (hidden.length > 0) description.hidden = hidden;
  return { tag: "Error", description, covered };
}

export function reviveError(description: Description): Error {
  const { name, message } = description as { name: string; message?: string };
  const type = TYPES.find((candidate) => candidate.name === name) ?? Error;
  const error = Reflect.construct(Error, [message], type);
  settled.add(error);
  defineHidden(error, "stack", `${name}: ${message ?? ""}\n    at <plan>`);
  if (description.untranslated) withholdMessage(error, message ?? "");
  forEachPair(description.hidden, (key, value) => defineHidden(error, key, value));
  return error;
}

/** Stands in for Node's DOMException. */
export function domError(name: string, code: number, message: string): Error {
  const error = new Error(message);
  defineHidden(error, "name", name);
  defineHidden(error, "code", code);
  return error;
}
