// Numbers commands and gathers them into batches, or replays an earlier attempt without sending any.

import { ready, Ref, type Task, Thrown } from "./values";

export type Reply = boolean | number;
/** JSON text. A ticket's number is its own. */
export type Operand = number | string;

const BATCH = 2000;
const STEPS_PER_MARK = 20_000;

/** Code for a computation to return. No ticket can hold a symbol, so the attempt ends as unsupported. */
export const REFUSE = "Symbol()";

/** Unwinds a plan that must go no further. No `catch` or `finally` of the plan sees it. */
export class Halt extends Error {}

class Attempt {
  batch: string[] = [];
  /** The line and column of the coming commands. */
  position = "1,1";
  /** How many `try` statements would see a failure now. */
  tries = 0;
  /** Above 0 while promises are made whose rejection the plan handles. */
  handlers = 0;
  /** Rejections that nothing has looked at yet. */
  readonly rejections = new Set<Thrown>();
  readonly sites = new Set<string>();
  strict = false;
  /** Whether it uses a helper of an earlier plan, whose result was taken to be unused. */
  inheritsHelpers = false;
  halted = false;
  /** The first ticket past the limit on commands, and which limit ends the plan if it halts with no last command. */
  last = Infinity;
  limit: "depth" | "commands" = "depth";
  /** The calls that are under way. */
  depth = 0;
  steps = 0;
  marks = 0;

  /** `end` is the first ticket that a replay does not reach. `replies` come last one first. */
  constructor(
    public next: number,
    readonly end = Infinity,
    public replies: Reply[] = [],
  ) {}
}

export let attempt = new Attempt(0);

export function begin(first: number, done = Infinity, replies: Reply[] = []): void {
  attempt = new Attempt(first, first + done, replies.toReversed());
}

export function halt(): never {
  attempt.halted = true;
  throw new Halt();
}

/** Meets the limit at once if the plan is bound to send too many commands. */
export function expect(commands: number): void {
  if (attempt.tries > 0 || attempt.next + commands <= attempt.last) return;
  attempt.limit = "commands";
  halt();
}

function queue(op: string, inTry: boolean, operands: Operand): number {
  if (attempt.end === Infinity) {
    const flag = inTry ? "true" : "false";
    attempt.batch.push(`["${op}",${attempt.position},${flag}${operands === "" ? "" : ","}${operands}]`);
  } else if (attempt.next >= attempt.end) {
    halt();
  }
  attempt.steps = 0;
  return attempt.next++;
}

function* reply(): Task<Reply> {
  if (attempt.end === Infinity) yield;
  return attempt.replies.pop() ?? halt();
}

/** Sends a command whose failure the plan cannot catch, and returns its ticket. */
export function send(op: string, operands: Operand = ""): number {
  return queue(op, false, operands);
}

/** Sends a `test` or a `count`, which grows the context, and waits for the reply. */
export function ask(op: string, operands: Operand): Task<Reply> {
  queue(op, false, operands);
  return reply();
}

function* checked(result: Ref): Task<Ref> {
  if (!(yield* reply())) throw new Thrown(result, attempt.position);
  return result;
}

/** Sends a command that may fail. Inside a `try`, waits to hear whether it did. */
export function perform(op: string, operands: Operand): Task<Ref> {
  const inTry = attempt.tries > 0;
  const result = new Ref(queue(op, inTry, operands));
  if (op === "compute") result.uniform = true;
  return inTry ? checked(result) : ready(result);
}

/** Sends a `get` of an item that is known to be there. */
export function getItem(list: Operand, index: number): number {
  return send("get", `${list},[${index}]`);
}

/** The last operand of a `compute` from a `site` that has had one before. In a loop, large inputs go as excerpts. */
export function repeated(site: string): string {
  if (attempt.sites.has(site)) return ",true";
  attempt.sites.add(site);
  return "";
}

/** The operands of a `compute`. Each input is an operand and the keys of its path, parted by commas. */
export function computeOperands(code: string, inputs: readonly Operand[] = [], writes = false, site = code): string {
  return `${JSON.stringify(code)},[${inputs.map((input) => `[${input}]`).join()}],${String(writes)}${repeated(site)}`;
}

export function unsupported(what: "function" | "other"): never {
  send("unsupported", `"${what}"`);
  return halt();
}

/** Throws one of the language's own errors at the plan. */
export function raise(type: "TypeError" | "ReferenceError", message: string): never {
  const error = send("compute", computeOperands(`() => new ${type}(${JSON.stringify(message)})`));
  throw new Thrown(new Ref(error), attempt.position);
}

/**
 * Counts one round of a loop, or one call, and says whether the batch should go out now.
 *
 * A long stretch with no command leaves marks: commands that mean nothing and wait in the batch. If
 * the stretch runs out of time they are never carried out, so its replay ends at the first of them.
 */
export function step(): boolean {
  if (++attempt.steps < STEPS_PER_MARK) return attempt.batch.length - attempt.marks >= BATCH;
  send("put", "null");
  return attempt.batch.length > ++attempt.marks && attempt.end === Infinity;
}

/** Hands over the commands gathered so far. */
export function takeBatch(): string {
  attempt.marks = 0;
  return attempt.batch.splice(0).join();
}
