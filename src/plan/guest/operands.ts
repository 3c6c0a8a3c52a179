// Turns the guest's values into the operands of commands.

import { attempt, computeOperands, type Operand, send, unsupported } from "./commands";
import { adopt, clock, Closure, edited, isLiteral, type Key, link, type Literal, owned, type Parts, Ref, type Value } from "./values";

const { stringify } = JSON;

/** To build so many parts takes about as long as a computation. */
const SHORT_LIST = 32;

/** A key that no object is expected to have. Reading it takes only the label of the object's shape. */
export const MISSING = "\0";

/** The value as JSON, if that loses nothing. */
function plainJson(value: Value): string | undefined {
  if (typeof value === "string") return value.isWellFormed() ? stringify(value) : undefined;
  if (typeof value === "number") return value - value === 0 && !Object.is(value, -0) ? `${value}` : undefined;
  return typeof value === "boolean" || value === null ? String(value) : undefined;
}

function literal(value: Literal): Operand {
  const json = plainJson(value);
  if (json !== undefined) return `[${json}]`;
  if (value === undefined) return '[{"$":"undefined"}]';
  if (typeof value === "number") return `[{"$":"number","v":"${value === 0 ? "-0" : value}"}]`;
  // Only a realm can write out a lone surrogate.
  return send("compute", computeOperands(`() => ${stringify(value)}`));
}

/** An input of a computation: the part of an operand at `keys`. */
export function partOf(operand: Operand, keys: readonly Key[]): Operand {
  for (let i = 0; i < keys.length; i++) operand = `${operand},${stringify(keys[i])}`;
  return operand;
}

function build(ref: Ref, parts: Parts, convert: (part: Value) => Operand): number {
  if (ref.building === attempt) unsupported("other");
  ref.building = attempt;
  const operands = Array.isArray(parts)
    ? `[${parts.map(convert).join()}]`
    : `{${Object.keys(parts).map((key) => `${stringify(key)}:${convert(parts[key])}`).join()}}`;
  ref.building = undefined;
  const built = send("build", operands);
  return ref.runs ? merge(ref, parts, built, convert) : built;
}

/** Puts a container together from its `built` parts and its runs. */
function merge(ref: Ref, parts: Parts, built: number, convert: (part: Value) => Operand): number {
  if (Array.isArray(parts)) {
    const inputs = [built, stringify([parts.map((part) => ref.runs?.has(part))])];
    return send("compute", computeOperands("$=>$(0).flatMap((part,i)=>$(1)[i]?part:[part])", inputs));
  }
  const runs = [...(ref.runs ?? [])];
  const code = ref.type ? `$=>new ${ref.type}($(1).flatMap(run=>[...run]))` : "$=>$(1).reduce((all,run)=>Object.assign(all,run),{...$(0)})";
  return send("compute", computeOperands(code, [built, send("build", `[${runs.map(convert).join()}]`)]));
}

/** The code of a sum of that many inputs. docs/protocol.md fixes its text. */
export function sumCode(count: number): string {
  return `$=>${Array.from({ length: count }, (_, index) => `$(${index})`).join("+")}`;
}

/** The same for a template that has nothing but inputs. */
export function templateCode(count: number): string {
  return `$=>\`${Array.from({ length: count }, (_, index) => `\${$(${index})}`).join("")}\``;
}

function concatenate(text: Ref): number {
  const pieces: Value[] = [];
  let head: Value = text;
  for (; head instanceof Ref && head.pieces && head.ticket === undefined; head = head.pieces[0]) pieces.push(head.pieces[1]);
  pieces.push(head);
  return send("compute", computeOperands(sumCode(pieces.length), pieces.reverse().map(lend)));
}

/** The value as it is now, for a command that keeps no reference to it. The guest's containers stay its own. */
export function lend(value: Value): Operand {
  if (!(value instanceof Ref)) {
    return isLiteral(value) ? literal(value) : unsupported(value instanceof Closure ? "function" : "other");
  }
  if (value.ticket !== undefined) return value.ticket;
  if (value.pieces) return (value.ticket = concatenate(value));
  // What is read once is mostly read again, and merging each time would cost more than the runs save.
  if (value.runs && !Array.isArray(value.parts)) return give(value);
  return (value.copy ??= build(value, value.parts ?? [], lendTo(value)));
}

function lendTo(copier: Ref): (part: Value) => Operand {
  return (part) => {
    const operand = lend(part);
    if (part instanceof Ref) (part.copiers ??= []).push(copier);
    return operand;
  };
}

/** As `lend`, for a computation, which joins the labels anyway. An array that has only grown is not built anew. */
export function lendWhole(value: Value): Operand {
  if (!(value instanceof Ref) || value.ticket !== undefined || !Array.isArray(value.parts)) return lend(value);
  const { head, parts } = value;
  if (head?.length === parts.length) return head.ticket;
  let ticket: number;
  if (head && head.length >= SHORT_LIST) {
    const added = build(value, parts.slice(head.length), lendTo(value));
    ticket = send("compute", computeOperands("$=>$(0).concat($(1))", [head.ticket, added]));
  } else {
    ticket = Number(lend(value));
  }
  value.head = { ticket, length: parts.length };
  return ticket;
}

/**
 * The value for a command that may keep or change it. A container becomes a ticket for good, so that
 * from here on the core notices a change through another name.
 */
export function give(value: Value): Operand {
  if (!(value instanceof Ref) || value.ticket !== undefined || !value.parts) return lend(value);
  const { parts } = value;
  value.ticket = build(value, parts, give);
  value.checked = clock.writes;
  edited(value);
  for (const [key, part] of Object.entries(parts)) adopt(value, key, part);
  if (value.runs) {
    if (!Array.isArray(parts)) for (const run of value.runs) link(run, value, 0, 0);
    value.uniform = true;
    value.parts = value.runs = undefined;
  }
  return value.ticket;
}

/** Ends the attempt if an object was changed under another name. */
export function requireCurrent(object: Ref): void {
  send("get", `${give(object)},${literal(MISSING)}`);
}

/** As `lend`, but a flat object of literals needs no command. For operands whose identity plays no part. */
export function quote(value: Value): Operand {
  const parts = owned(value);
  if (parts === undefined || Array.isArray(parts) || "$" in parts) return lend(value);
  let members = "";
  for (const key in parts) {
    const json = plainJson(parts[key]);
    if (json === undefined) return lend(value);
    members += `${members && ","}${stringify(key)}:${json}`;
  }
  return `[{${members}}]`;
}
