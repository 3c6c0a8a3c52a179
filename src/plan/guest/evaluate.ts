// Evaluates units and conditions: here if only the plan's literals are involved, else in the core.

import { ask, attempt, perform, repeated } from "./commands";
import { Computation } from "./computation";
import { give, lend, partOf, sumCode, templateCode } from "./operands";
import { follow, held } from "./paths";
import {
  type Cell, clock, concatenation, isKey, isLiteral, isText, type Key, type Literal, ready, Ref, type Task, type Unit, UNSET, type Value, view,
} from "./values";

const LONGEST_STRING = 65536;
/** A chain of `+`, with `#` for each use. */
const TEMPLATE = /^`(\$\{ ?# ?\})+`$/;
const SUM = /^(#|\(#\))(\+(#|\(#\)))+$/;

/** The unit's value, if the guest can tell it. `lengths` are those of tickets, by use. */
export function fold(unit: Unit, cells: readonly Cell[], lengths?: number[]): Literal | typeof UNSET {
  if (!unit.fold) return UNSET;
  const values: Literal[] = [];
  const { uses } = unit;
  for (let index = 0; index < uses.length; index++) {
    const value = lengths?.[index] ?? held(cells, uses[index]);
    if (typeof value === "object" ? value !== null : value === UNSET) return UNSET;
    values[index] = value as Literal;
  }
  const result = unit.fold(values);
  attempt.steps += typeof result === "string" ? 1 + (result.length >> 8) : 1;
  return typeof result === "string" && result.length > LONGEST_STRING ? UNSET : result;
}

/** The value of a unit that is one variable or a part of one, if the guest can tell whether it is truthy. */
export function known(unit: Unit, cells: readonly Cell[]): Cell["value"] {
  const value = held(cells, unit.uses[0]);
  return value !== UNSET && isKnown(value) ? value : UNSET;
}

function plainCode({ code, uses }: Unit): string {
  if (SUM.test(code.join("#").replaceAll(" ", ""))) return sumCode(uses.length);
  if (TEMPLATE.test(code.join("#"))) return templateCode(uses.length);
  const text = code.reduce((before, piece, index) => `${before}$$(${index - 1})${piece}`);
  return `$$=>{${attempt.strict ? '"use strict";' : ""}return(${text}\n)}`;
}

/** The inputs of a plain unit, if each use is a literal or a fixed part of a ticket. */
function plainInputs({ uses }: Unit, cells: readonly Cell[]): string | undefined {
  let inputs = "";
  for (let index = 0; index < uses.length; index++) {
    const { 0: value, 1: rest } = follow(cells, uses[index]);
    if (!(value instanceof Ref ? value.ticket !== undefined : isLiteral(value))) return undefined;
    if (rest.length > 0 && !(value instanceof Ref && rest.every(isKey))) return undefined;
    inputs += `${inputs && ","}[${partOf(lend(value as Value), rest as Key[])}]`;
  }
  return inputs;
}

function computeInCore(unit: Unit, cells: readonly Cell[]): Task<Value> {
  const inputs = unit.plain ? plainInputs(unit, cells) : undefined;
  if (inputs === undefined) return new Computation({ unit, cells }).run();
  unit.text ??= JSON.stringify(plainCode(unit));
  return perform("compute", `${unit.text},[${inputs}],false${repeated(unit.text)}`);
}

export function compute(position: string, unit: Unit, cells: readonly Cell[]): Task<Value> {
  attempt.position = position;
  const folded = fold(unit, cells);
  return folded === UNSET ? computeInCore(unit, cells) : ready(folded);
}

function* extendText(head: Value, unit: Unit, cells: readonly Cell[]): Task<Value> {
  const folded = fold(unit, cells);
  if (folded !== UNSET) return folded;
  return concatenation(head, yield* compute(attempt.position, unit, cells.with(0, { value: "" })));
}

/** The unit of `a += b` or the like, whose first cell is `a` and is used once. A string does not go through the computation. */
export function extend(position: string, unit: Unit, cells: readonly Cell[]): Task<Value> {
  attempt.position = position;
  const head = cells[0].value;
  return isText(head) ? extendText(head, unit, cells) : compute(position, unit, cells);
}

/** Computes the expression that `code` makes with `values` between its pieces. */
export function apply(code: readonly string[], values: readonly Value[], facts?: Partial<Unit>): Task<Value> {
  const unit: Unit = { code, uses: values.map((_, index) => [index]), ...facts };
  return new Computation({ unit, cells: values.map((value) => ({ value })) }).run();
}

/** Facts for `apply`: the result is a new container of the first value's parts; the first value is changed. */
export const SHALLOW_COPY: Partial<Unit> = { aliases: [[-1, 1, [0, null]]] };
export const CHANGES_FIRST: Partial<Unit> = { writes: true, writesNames: true, targets: [[0]] };

/** An array's length, or -1 for any other value. */
export function* count(value: Value): Task<number> {
  const parts = view(value);
  if (parts) return Array.isArray(parts) ? parts.length : -1;
  if (!(value instanceof Ref)) return -1;
  if (value.length === undefined || value.checked !== clock.writes) {
    value.length = Number(yield* ask("count", give(value)));
    value.parts = undefined;
    value.checked = clock.writes;
  }
  return value.length;
}

/** Whether the guest can tell truthiness and the like without asking. */
export function isKnown(value: Value): boolean {
  return !(value instanceof Ref) || value.parts !== undefined;
}

export function* test(position: string, value: Value, how: "truthy" | "nullish" | "undefined"): Task<boolean> {
  attempt.position = position;
  if (!isKnown(value)) return Boolean(yield* ask("test", `${lend(value)},"${how}"`));
  if (how === "truthy") return Boolean(value);
  return value === undefined || (how === "nullish" && value === null);
}

/** The lengths of the arrays in a unit that uses nothing else but literals. */
function* countUses(unit: Unit, cells: readonly Cell[]): Task<number[] | undefined> {
  const uses = unit.uses.map((path) => follow(cells, path));
  const countable = uses.every(([value, rest]) =>
    value instanceof Ref ? rest.length === 1 && rest[0] === "length" : rest.length === 0 && isLiteral(value),
  );
  if (!countable) return undefined;
  const lengths: number[] = [];
  for (const [index, [value]] of uses.entries()) {
    if (value instanceof Ref && (lengths[index] = yield* count(value)) < 0) return undefined;
  }
  return lengths;
}

/** `i < rows.length` takes one count for the whole loop, with the same label. */
function* askDecision(position: string, unit: Unit, cells: readonly Cell[]): Task<boolean> {
  const folded = unit.fold ? fold(unit, cells, yield* countUses(unit, cells)) : UNSET;
  return folded === UNSET ? yield* test(position, yield* computeInCore(unit, cells), "truthy") : Boolean(folded);
}

/** Whether a unit's value is truthy. */
export function decide(position: string, unit: Unit, cells: readonly Cell[]): Task<boolean> {
  attempt.position = position;
  const folded = fold(unit, cells);
  return folded === UNSET ? askDecision(position, unit, cells) : ready(Boolean(folded));
}
