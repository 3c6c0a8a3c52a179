// `$`: all that a lowered plan calls. src/plan/emitter.hpp writes those calls.

import { arrayFrom, each } from "./callbacks";
import { awaited, call, chain, generate, handled, promise } from "./calls";
import { attempt, perform, raise, send, step } from "./commands";
import { destructure, edit, get, literal, members, requireObject, restOfObject, set, spread, unpack } from "./data";
import { compute, decide, extend, fold, isKnown, known, test } from "./evaluate";
import { items, iterate, iterateAll, iterateKeys } from "./loops";
import { quote } from "./operands";
import {
  assign, type Cell, Closure, collection, container, keep, record, Ref, release, type Task, text, Thrown, UNSET, unsetMessage, type Value,
} from "./values";

/** The top-level variables of earlier attempts, and those of the plan that is running. */
const inherited = new Map<string, Cell>();
const declared = new Map<string, Cell>();
let gone: number | undefined;

/** Leaves to later plans the variables that this one has set. */
export function bequeath(): void {
  for (const [name, cell] of declared) if (cell.value !== UNSET) inherited.set(name, cell);
  declared.clear();
}

/** From now on, a variable of the plans so far holds `ticket`. */
export function loseVariables(ticket: number): void {
  inherited.clear();
  gone = ticket;
}

/** What the plan has printed, if src/plan/ending.cpp made it keep that. */
export function printed(): Value {
  const lines = declared.get("$$printed")?.value;
  return lines === UNSET ? undefined : lines;
}

function read(position: string, cell: Cell): Value {
  if (cell.value !== UNSET) return cell.value;
  attempt.position = position;
  return raise("ReferenceError", unsetMessage(cell));
}

export const runtime = {
  arrayFrom, awaited, call, chain, collection, compute, container, decide, destructure, each, edit, extend, fold, generate, get, handled, isKnown, items,
  iterate, iterateAll, iterateKeys, known, literal, members, promise, read, record, release, requireObject, restOfObject, set, spread, step,
  test, text, unpack, Closure, UNSET,

  initialize: assign,

  assign(position: string, cell: Cell, value: Value): Value {
    if (cell.value === UNSET) read(position, cell);
    return assign(cell, value);
  },

  topLevel(cell: Required<Cell>): Cell {
    declared.set(cell.name, cell);
    return cell;
  },

  inherit(name: string): Cell {
    if (gone !== undefined && !inherited.has(name)) inherited.set(name, { value: keep(new Ref(gone)), name });
    const cell = inherited.get(name) ?? { value: UNSET, name };
    attempt.inheritsHelpers ||= cell.value instanceof Closure;
    return cell;
  },

  /** `inputs` or `answers`. */
  attached(position: string, name: string): Cell {
    attempt.position = position;
    return inherited.get(name) ?? runtime.topLevel({ value: keep(new Ref(send(name))), name });
  },

  /** `tool` is JSON text. */
  run(position: string, tool: string, args: Value): Task<Ref> {
    attempt.position = position;
    return perform("run", `${tool},${quote(args)}`);
  },

  /** The last argument is `extract`'s schema, or `delegate`'s options. */
  consult(position: string, op: "extract" | "delegate", [documents, request, last]: Value[]): Task<Ref> {
    attempt.position = position;
    const given = last !== undefined && last !== null;
    return perform(op, `${quote(documents)},${quote(request)},${given ? quote(last) : "null"}`);
  },

  thrown(position: string, value: Value): Thrown {
    return new Thrown(value, position);
  },

  /** Notes where the plan returns. */
  returned(position: string, value: Value): Value {
    attempt.position = position;
    return value;
  },

  useStrict(): void {
    attempt.strict = true;
  },

  enterTry(): void {
    attempt.tries++;
  },

  leaveTry(): void {
    attempt.tries--;
  },

  /** The value that a `catch` of the plan gets. Anything but the plan's own exception passes through. */
  caught(error: unknown): Value {
    if (error instanceof Thrown) return error.value;
    attempt.halted = true;
    throw error;
  },

  /** Whether a `finally` of the plan is to run. */
  alive(): boolean {
    return !attempt.halted;
  },
};
