// Assembles one `compute` command from a unit and the helper functions that it reaches.

import { addAffected, renew } from "./aliases";
import { ask, attempt, perform, send, unsupported } from "./commands";
import { give, lend } from "./operands";
import {
  type Cell, clock, Closure, isKey, keep, type Key, link, type Path, peek, Ref, type Task, Thrown, type Unit,
  UNSET, type Value,
} from "./values";

/** A unit with the variables that it uses. */
interface Bound {
  unit: Unit;
  cells: readonly Cell[];
}

type Step = Key | Cell | null;

// Functions that a unit's text may call. Plans may not use names that start with `$$`.
const UNSET_READ = `$$unset=()=>{throw new ReferenceError("Cannot access a variable before initialization")}`;
const OPTIONAL = `$$optional=read=>{try{return read()}catch(e){if(!(e instanceof TypeError))throw e}}`;
const CALLS = new Set<unknown>(["call", "apply", "bind", "length"]);

export function cellAt(cells: readonly Cell[], index: number): Cell {
  return cells[index] ?? unsupported("other");
}

/** Follows a path as far as the guest knows it. The keys in `changing` cells are not known. */
export function follow(
  cells: readonly Cell[],
  path: Path,
  changing?: ReadonlyMap<Cell, string>,
): [Value | typeof UNSET, Step[]] {
  let value = cellAt(cells, path[0]).value;
  const rest: Step[] = [];
  for (let i = 1; i < path.length; i++) {
    const written = path[i] ?? null;
    let step: Step = typeof written === "object" && written !== null ? cellAt(cells, written[0]) : written;
    if (typeof step === "object" && step !== null && !changing?.has(step) && isKey(step.value)) step = step.value;
    const part = rest.length > 0 || value === UNSET ? UNSET : peek(value, step);
    if (part === UNSET) rest.push(step);
    else value = part;
  }
  return [value, rest];
}

export class Computation {
  private readonly all: Bound[];
  private readonly helpers = new Map<Closure, string>();
  private readonly assigned = new Map<Cell, string>();
  private readonly affected = new Set<Ref>();
  /** Inputs of which only a part is passed. */
  private readonly narrowed = new Set<number>();
  private readonly inputs: unknown[][] = [];
  private readonly inputNumbers = new Map<string, number>();
  private readonly declarations = new Set<string>();
  private writes = false;
  private keeps = false;

  constructor(private readonly main: Bound) {
    this.all = [main];
    for (const { unit, cells } of this.all) {
      this.writes ||= unit.writes === true;
      if (unit.code.some((piece) => piece.includes("$$optional"))) this.declarations.add(OPTIONAL);
      for (const index of unit.assigns ?? []) {
        const cell = cellAt(cells, index);
        if (!this.assigned.has(cell)) this.assigned.set(cell, `$$v${String(this.assigned.size)}`);
      }
      for (const [index] of unit.uses) this.include(cellAt(cells, index).value);
    }
    this.keeps = this.writes || this.assigned.size > 0 || !main.unit.keepsNothing;
  }

  *run(): Task<Value> {
    if (this.writes) this.findAffected();
    if (this.keeps) this.giveContainers();
    const { form } = this.main.unit;
    const body = form ? this.text(this.main) : `return (${this.text(this.main)}\n)`;
    this.declare();
    const outputs = [...this.assigned.values(), ...[...this.affected].map((ref) => this.input(ref, []))];
    const aliases = this.findAliases();

    // A throw must not undo what was done before it, if the plan goes on afterwards.
    const catches = attempt.tries > 0 && outputs.length > 0;
    const alone = !catches && form === "statements" && outputs.length === 1;
    let code = body;
    if (alone) code = `{${body}\n}return ${outputs.join()}`;
    else if (outputs.length > 0) {
      const call = `$$result=(()=>{${body}\n})();`;
      code = `let $$result,$$threw=false;${catches ? `try{${call}}catch(e){$$result=$$.caught(e);$$threw=true}` : call}`;
      code += `return[${outputs.join()},$$result,$$threw]`;
    }
    const prelude = this.declarations.size > 0 ? `let ${[...this.declarations].join()};` : "";
    const operands = [`($$)=>{${prelude}${code}\n}`, this.inputs, this.writes];
    const whole = catches ? new Ref(send("compute", ...operands)) : yield* perform("compute", ...operands);
    const part = (index: number): number => send("get", whole.ticket, [index]);

    const tickets = outputs.map((_, index) => (alone ? (whole.ticket ?? -1) : part(index)));
    const gives = outputs.length > 0 && (catches || form !== "statements");
    const result = gives ? new Ref(part(outputs.length)) : whole;
    result.uniform = true;
    // A part that was read ahead of the code is out of date if its holder changed under another name.
    if (this.narrowed.size > 0) send("build", [...this.narrowed]);
    this.store(tickets);
    for (const [cell, ref, depth, shift] of aliases) {
      const value = cell ? cell.value : result;
      if (value !== UNSET) link(value, ref, depth, shift);
    }
    if (catches && (yield* ask("test", part(outputs.length + 1), "truthy"))) {
      throw new Thrown(result, attempt.position);
    }
    return result;
  }

  private include(value: Cell["value"]): void {
    if (!(value instanceof Closure) || this.helpers.has(value)) return;
    this.helpers.set(value, `$$f${String(this.helpers.size)}`);
    this.all.push({ unit: value.unit ?? unsupported("function"), cells: value.cells });
  }

  private findAffected(): void {
    clock.writes++;
    for (const { unit, cells } of this.all) {
      for (const path of unit.targets ?? []) {
        const [target, rest] = follow(cells, path, this.assigned);
        if (target instanceof Closure) unsupported("function");
        if (!(target instanceof Ref)) continue;
        give(target);
        clock.writes++;
        const keys = rest.map((step) => (isKey(step) ? step : null));
        addAffected(target, keys, this.affected);
      }
    }
  }

  private giveContainers(): void {
    for (const cell of this.assigned.keys()) if (cell.value instanceof Ref) give(cell.value);
    for (const { unit, cells } of this.all) {
      for (const path of unit.uses) {
        const [value] = follow(cells, path, this.assigned);
        if (value instanceof Ref) give(value);
      }
    }
    // What the guest knew of these containers does not hold while the code runs.
    if (this.writes) clock.writes++;
  }

  private declare(): void {
    for (const [cell, name] of this.assigned) {
      this.declarations.add(`${name}=${this.input(cell.value === UNSET ? unsupported("other") : cell.value, [])}`);
    }
    for (const [{ unit, cells }, name] of this.helpers) {
      if (unit) this.declarations.add(`${name}=(${this.text({ unit, cells })})`);
    }
  }

  private text({ unit, cells }: Bound): string {
    let text = unit.code[0] ?? "";
    unit.uses.forEach((path, index) => (text += this.use(cells, path) + (unit.code[index + 1] ?? "")));
    return text;
  }

  private use(cells: readonly Cell[], path: Path): string {
    const variable = this.assigned.get(cellAt(cells, path[0]));
    if (variable !== undefined) {
      const steps = path.slice(1).map((key) => (typeof key === "object" && key ? cellAt(cells, key[0]) : key));
      return variable + this.subscripts(steps);
    }
    const [value, rest] = follow(cells, path, this.assigned);
    if (value === UNSET) {
      this.declarations.add(UNSET_READ);
      return "$$unset()";
    }
    if (value instanceof Closure) {
      const name = rest.length === 0 || CALLS.has(rest[0]) ? this.helpers.get(value) : undefined;
      return (name ?? unsupported("function")) + this.subscripts(rest);
    }
    const keys: Key[] = [];
    if (value instanceof Ref && !this.affected.has(value)) {
      for (let key = rest[0]; isKey(key); key = rest[keys.length]) keys.push(key);
      if (this.writes && keys.length > 0 && value.ticket !== undefined) this.narrowed.add(value.ticket);
    }
    return this.input(value, keys) + this.subscripts(rest.slice(keys.length));
  }

  private subscripts(steps: readonly Step[]): string {
    const text = (step: Step): string =>
      typeof step === "object" && step !== null ? this.use([step], [0]) : JSON.stringify(step);
    return steps.map((step) => `[${text(step)}]`).join("");
  }

  private input(value: Value, keys: readonly Key[]): string {
    const input = [this.keeps ? give(value) : lend(value), ...keys];
    const identity = JSON.stringify(input);
    const number = this.inputNumbers.get(identity) ?? this.inputs.push(input) - 1;
    this.inputNumbers.set(identity, number);
    return `$$(${String(number)})`;
  }

  private findAliases(): [Cell | undefined, Ref, number, number][] {
    const { unit, cells } = this.main;
    return (unit.aliases ?? []).flatMap(([index, depth, path]) => {
      const [ref, rest] = follow(cells, path, this.assigned);
      return ref instanceof Ref ? [[cells[index], ref, depth, rest.length - depth]] : [];
    });
  }

  private store(tickets: readonly number[]): void {
    let index = 0;
    for (const cell of this.assigned.keys()) {
      cell.value = keep(new Ref(tickets[index++]));
      cell.value.uniform = true;
    }
    for (const ref of this.affected) renew(ref, tickets[index++] ?? -1, this.affected);
    if (this.writes) clock.edits++;
  }
}
