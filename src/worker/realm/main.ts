// The runtime of a pure realm: it turns a message of docs/protocol.md into its reply. It is not
// trusted. Code that tampers with it can only forge a result, which gets the label of its inputs.

import { setNow } from "./date.ts";
import { Encoder } from "./encode.ts";
import { caught, limitOf } from "./errors.ts";
import { installGlobals } from "./globals.ts";
import type { Host } from "./host.ts";
import { Inputs } from "./inputs.ts";
import { setSeed } from "./random.ts";
import { takeVerdict } from "./refusal.ts";
import { noticeCode } from "./shape.ts";

interface Message {
  code: string;
  inputs: unknown[];
  paths: (string | number)[][];
  tags: boolean;
  writes: boolean;
  now: number;
  seed: string;
}

type Code = (input: ((index: number) => unknown) & { caught: typeof caught }) => unknown;

const { parse, stringify } = JSON;
const evaluate = eval; // Called by another name, it sees only globals.

/** QuickJS's own error would not name a computed key. */
function read(value: unknown, key: unknown): unknown {
  if (value == null && typeof key !== "object") {
    throw new TypeError(`Cannot read properties of ${value} (reading '${String(key)}')`);
  }
  return (value as Record<string, unknown>)[key as string];
}

function compile(source: string): Code {
  if (source === "($) => $(0)[$(1)]") return (input) => read(input(0), input(1)); // How the core reads a property.
  noticeCode(source);
  return evaluate(`(${source}\n)`) as Code;
}

function follow(value: unknown, path: (string | number)[] = []): unknown {
  for (let step = 0; step < path.length; step++) value = read(value, path[step]);
  return value;
}

function answer(message: Message): string {
  const inputs = new Inputs(message.inputs, message);
  const input = (index: number) => follow(message.inputs[index], message.paths[index]);
  input.caught = caught;
  setNow(message.now);
  setSeed(message.seed);

  let key = "value";
  let outcome: unknown;
  try {
    outcome = compile(message.code)(input);
  } catch (error) {
    key = "threw";
    outcome = caught(error);
  }
  inputs.findChanges();
  const encoded = new Encoder(inputs).encode(outcome);
  return `{"${key}":${encoded},"changed":[${inputs.retired().join()}]}`;
}

function compute(text: string): string {
  let reply: string;
  try {
    reply = answer(parse(text) as Message);
  } catch (error) {
    reply = stringify(limitOf(error) ?? { unsupported: "other" });
  }
  const verdict = takeVerdict();
  return verdict === undefined ? reply : stringify(verdict);
}

/** Prepares this context, which must be new, and returns the function that answers messages. */
export function start(host: Host): (message: string) => string {
  installGlobals(host);
  return compute;
}
