import { excerpts } from "./excerpt.ts";
import type { Inputs } from "./inputs.ts";
import { describe } from "./opaque.ts";
import { end } from "./refusal.ts";
import { isPlainArray, plainKeys } from "./shape.ts";

const { stringify } = JSON;

/** Marks an object that is being written: to meet it again is a cycle. */
const OPEN = -1;
/** The core applies `value_depth`. This is more than that can be, and less than the core can parse. */
const DEEPEST = 450;
const LONG_TEXT = 1024;

let quoteLong: (text: string) => string = stringify;

export function setQuote(quote: typeof quoteLong = stringify): void {
  quoteLong = quote;
}

function encodeNumber(value: number): string {
  if (value === 0) return 1 / value > 0 ? "0" : '{"$":"number","v":"-0"}';
  return value - value === 0 ? `${value}` : `{"$":"number","v":"${value}"}`;
}

/** What a tool or the user gets. JSON has no BigInt, so that gives its digits. */
function jsonOf(value: unknown): string {
  return stringify(value, (_key, part: unknown) => (typeof part === "bigint" ? `${part}` : part)) ?? "null";
}

/** Writes one result as a value of docs/protocol.md, or ends the computation if that would lose anything. */
export class Encoder {
  readonly #inputs: Inputs;
  #depth = 0;
  #numbers: Map<unknown, number> | undefined;
  #next = 0;
  readonly #quotedKeys = new Map<string, string>();

  constructor(inputs: Inputs) {
    this.#inputs = inputs;
  }

  readonly encode = (value: unknown): string => {
    switch (typeof value) {
      case "string":
        if (!value.isWellFormed()) return this.#encodeNumbered(value);
        return value.length < LONG_TEXT ? stringify(value) : quoteLong(value);
      case "number":
        return encodeNumber(value);
      case "object":
        return value === null ? "null" : this.#encodeNumbered(value);
      case "boolean":
        return value ? "true" : "false";
      case "undefined":
        return '{"$":"undefined"}';
      case "bigint":
        return this.#encodeNumbered(value);
      case "function":
        return end({ unsupported: "function" });
      default:
        return end({ unsupported: "other" });
    }
  };

  #encodeNumbered(value: object | string | bigint): string {
    if (this.#numbers === undefined) {
      this.#numbers = this.#inputs.unchanged();
      this.#next = this.#inputs.count;
    }
    const numbers = this.#numbers;
    const known = numbers.get(value);
    if (known === OPEN) end({ unsupported: "cycle" });
    if (known !== undefined) return `{"$":"ref","v":${known}}`;

    if (++this.#depth > DEEPEST) end({ limit: "depth" });
    const number = this.#next++;
    numbers.set(value, OPEN);
    this.#inputs.noteWritten(value);
    const text = typeof value === "object" ? this.#encodeObject(value) : this.#encodeOpaque(value);
    numbers.set(value, number);
    this.#depth--;
    return text;
  }

  #encodeObject(value: object): string {
    const excerpt = excerpts.get(value);
    if (excerpt) return excerpt.write(this.encode, (part) => this.#inputs.isStale(part));
    const keys = plainKeys(value);
    if (keys?.join().isWellFormed()) return this.#encodeMembers(value as Record<string, unknown>, keys);
    if (!isPlainArray(value)) return this.#encodeOpaque(value);
    return `[${value.map(this.encode).join()}]`;
  }

  #encodeMembers(object: Record<string, unknown>, keys: string[]): string {
    const { encode } = this;
    const quotedKeys = this.#quotedKeys;
    const members = keys.map((key) => {
      let quoted = quotedKeys.get(key);
      if (quoted === undefined) quotedKeys.set(key, (quoted = `${stringify(key)}:`));
      return quoted + encode(object[key]);
    });
    return "$" in object ? `{"$":"object","v":{${members.join()}}}` : `{${members.join()}}`;
  }

  #encodeOpaque(value: object | string | bigint): string {
    const { tag, description } = describe(value);
    return `{"$":"${tag}","v":${this.encode(description)},"json":${jsonOf(value)}${value ? "" : ',"falsy":true'}}`;
  }
}
