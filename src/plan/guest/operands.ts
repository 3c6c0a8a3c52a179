// Turns the guest's values into the operands of commands.

import { send, unsupported } from "./commands";
import { adopt, clock, Closure, isLiteral, type Literal, owned, type Parts, Ref, type Value } from "./values";

/** A ticket, or a literal as `[VALUE]`. */
export type Operand = number | [unknown];

/** A key that no object is expected to have. Reading it takes only the label of the object's shape. */
export const MISSING = "\0";

const building = new Set<Ref>();

function literal(value: Literal): Operand {
  if (value === undefined) return [{ $: "undefined" }];
  if (typeof value === "number" && (!Number.isFinite(value) || Object.is(value, -0))) {
    return [{ $: "number", v: value === 0 ? "-0" : String(value) }];
  }
  // Only a realm can write out a lone surrogate.
  if (typeof value === "string" && !value.isWellFormed()) {
    return send("compute", `() => ${JSON.stringify(value)}`, [], false);
  }
  return [value];
}

function join(parts: Value[], runs: ReadonlySet<Value>, convert: (part: Value) => Operand): number {
  const inputs = [[send("build", parts.map(convert))], [[parts.map((part) => runs.has(part))]]];
  return send("compute", "$=>$(0).flatMap((part,i)=>$(1)[i]?part:[part])", inputs, false);
}

function build(ref: Ref, parts: Parts, convert: (part: Value) => Operand): number {
  if (building.has(ref)) unsupported("other");
  building.add(ref);
  try {
    if (Array.isArray(parts) && ref.runs) return join(parts, ref.runs, convert);
    if (Array.isArray(parts)) return send("build", parts.map(convert));
    return send("build", Object.fromEntries(Object.entries(parts).map(([key, part]) => [key, convert(part)])));
  } finally {
    building.delete(ref);
  }
}

/** The value as it is now, for a command that keeps no reference to it. The guest's containers stay its own. */
export function lend(value: Value): Operand {
  if (isLiteral(value)) return literal(value);
  if (!(value instanceof Ref)) return unsupported(value instanceof Closure ? "function" : "other");
  if (value.ticket !== undefined) return value.ticket;
  if (value.copy?.edits !== clock.edits) {
    value.copy = { ticket: build(value, value.parts ?? [], lend), edits: clock.edits };
  }
  return value.copy.ticket;
}

/**
 * The value for a command that may keep or change it. A container becomes a ticket for good, so that
 * from here on the core notices a change through another name.
 */
export function give(value: Value): Operand {
  if (!(value instanceof Ref) || value.ticket !== undefined) return lend(value);
  const parts = value.parts ?? [];
  value.ticket = build(value, parts, give);
  value.checked = clock.writes;
  clock.edits++;
  for (const [key, part] of Object.entries(parts)) adopt(value, key, part);
  if (value.runs) {
    value.uniform = true;
    value.parts = value.runs = undefined;
  }
  return value.ticket;
}

/** Ends the attempt if an object was changed under another name. */
export function requireCurrent(object: Ref): void {
  send("get", give(object), [MISSING]);
}

/** As `lend`, but a flat object of literals needs no command. For operands whose identity plays no part. */
export function quote(value: Value): Operand {
  const parts = owned(value);
  if (parts === undefined || "$" in parts) return lend(value);
  for (const part of Object.values(parts)) {
    const plain = typeof part === "string" ? part.isWellFormed() : typeof part === "boolean" || part === null;
    if (!plain && !(Number.isFinite(part) && !Object.is(part, -0))) return lend(value);
  }
  return [parts];
}
