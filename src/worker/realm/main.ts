// The runtime of a pure realm: it turns a message of docs/protocol.md into its reply. It is not
// trusted. Code that tampers with it can only forge a result, which gets the label of its inputs.

import { setNow } from "./date.ts";
import { Encoder, setQuote } from "./encode.ts";
import { caught, limitOf } from "./errors.ts";
import { guesses } from "./excerpt.ts";
import { items, joined } from "./excerpt_array.ts";
import { installGlobals } from "./globals.ts";
import type { Host } from "./host.ts";
import { Inputs } from "./inputs.ts";
import { setSeed } from "./random.ts";
import { takeVerdict } from "./refusal.ts";
import { noticeCode } from "./shape.ts";

interface Values {
  inputs: unknown[];
  tags: boolean;
}

interface Message extends Values {
  code: string;
  paths: (string | number)[][];
  writes: boolean;
  now: number;
  seed: string;
}

type Code = (input: (index: number) => unknown) => unknown;

const { parse, stringify } = JSON;
const evaluate = eval; // Called by another name, it sees only globals.
const inputs = new Inputs();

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

function follow(value: unknown, path: (string | number)[]): unknown {
  for (let step = 0; step < path.length; step++) value = read(value, path[step]);
  return value;
}

function answer(message: Message): string {
  const { inputs: values, paths } = message;
  inputs.add(values, message.tags);
  inputs.watch(message.writes);
  const input = (index: number) => (paths[index]?.length ? follow(values[index], paths[index]) : values[index]);
  input.caught = caught;
  input.items = items;
  input.joined = joined;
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
  if (verdict !== undefined) reply = stringify(verdict);
  return guesses.length === 0 ? reply : `${reply.slice(0, -1)},"guessed":${stringify(guesses)}}`;
}

/** Takes in the values that come ahead of a message's own inputs. It runs no code of a plan. */
function preload(text: string): string {
  const values = parse(text) as Values;
  inputs.add(values.inputs, values.tags);
  inputs.index();
  return "";
}

/** Prepares this context, which must be new, for one message. */
export function start(host: Host): Record<"preload" | "compute", (text: string) => string> {
  installGlobals(host);
  setQuote(host.quote);
  return { preload, compute };
}
