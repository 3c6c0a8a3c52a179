// Assembles one `compute` command from a unit and the helper functions that it reaches.

import { addAffected, relate, renew, takeOverList } from "./aliases";
import { ask, attempt, computeOperands, getItem, type Operand, perform, send, unsupported } from "./commands";
import { give, lend, lendWhole, MISSING, partOf } from "./operands";
import { follow, keysOf, passes, type Resolved, type Step } from "./paths";
import { guardTables, isTable, tableCode, tableContents } from "./tables";
import {
  assign, type Cell, clock, Closure, concatenation, growable, grown, isKey, isText, keep, type Key, link, type Path, Ref, type Task, Thrown, type Unit,
  UNSET, unsetMessage, type Value,
} from "./values";

/** A unit with the variables that it uses. */
interface Bound {
  unit: Unit;
  cells: readonly Cell[];
}

// Functions that a unit's text may call. Plans may not use names that start with `$$`.
const UNSET_READ = "$$unset=message=>{throw new ReferenceError(message)}";
const OPTIONAL = `$$optional=(read,probe)=>{try{return read()}catch(e){try{probe?.()}catch{throw e}if(!(e instanceof TypeError))throw e}}`;
const EVERY_CELL = { has: () => true };
const CALLS = new Set<unknown>(["call", "apply", "bind", "length"]);

export class Computation {
  private readonly all: Bound[];
  private readonly helpers = new Map<Closure, string>();
  private readonly assigned = new Map<Cell, string>();
  /** The assigned strings that the code only adds to. It gets an empty one in place of each. */
  private readonly extended = new Set<Cell>();
  private readonly affected = new Set<Ref>();
  /** The guest's containers that the code only adds to. It gets a new, empty one in place of each. */
  private readonly appended = new Map<Ref, string>();
  private readonly tables = new Map<Ref, string>();
  private readonly tableDeclarations: string[] = [];
  /** Paths to the objects from which the core reads a part that the code might change. */
  private readonly readAhead: Operand[] = [];
  private readonly inputs = new Map<Operand, number>();
  private readonly declarations = new Set<string>();
  private writes = false;
  private writesNames = false;
  private keeps = false;

  constructor(private readonly main: Bound) {
    this.all = [main];
    for (const { unit, cells } of this.all) {
      this.writes ||= unit.writes === true;
      this.writesNames ||= unit.writesNames === true;
      if (unit.optional) this.declarations.add(OPTIONAL);
      for (const index of unit.assigns ?? []) {
        const cell = cells[index];
        if (!this.assigned.has(cell)) this.assigned.set(cell, `$$v${String(this.assigned.size)}`);
      }
      for (const path of unit.uses) {
        this.include(cells[path[0]].value);
        const [value] = follow(cells, path, EVERY_CELL);
        const contents = tableContents(value);
        this.writes ||= contents.length > 0;
        this.writesNames ||= contents.length > 0;
        this.include(value);
        for (const part of contents) this.include(part);
      }
    }
    const passesOn = this.all.some(({ unit }) => unit.appends ?? (unit.throws && attempt.tries > 0));
    this.keeps = this.writes || passesOn || this.assigned.size > 0 || !main.unit.keepsNothing;
  }

  *run(): Task<Value> {
    this.findExtended();
    if (this.keeps) this.prepareInputs();
    const { form } = this.main.unit;
    const body = form ? this.text(this.main) : `return (${this.text(this.main)}\n)`;
    this.declare();
    const renewed = [...this.affected].map((ref) => this.input(ref, []));
    const outputs = [...this.assigned.values(), ...this.appended.values(), ...renewed];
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
    if (this.tables.size > 0) code = guardTables(code, [...this.tables.values()]);
    const declarations = [...this.declarations, ...this.tableDeclarations].join();
    const prelude = (attempt.strict ? `"use strict";` : "") + (declarations && `let ${declarations};`);
    const site = attempt.position + this.main.unit.code[0];
    const operands = computeOperands(`($$)=>{${prelude}${code}\n}`, [...this.inputs.keys()], this.writes, site);
    const whole = catches ? new Ref(send("compute", operands)) : yield* perform("compute", operands);
    const part = (index: number): number => getItem(lend(whole), index);

    const tickets = outputs.map((_, index) => (alone ? (whole.ticket ?? -1) : part(index)));
    const gives = outputs.length > 0 && (catches || form !== "statements");
    const result = gives ? new Ref(part(outputs.length)) : whole;
    result.uniform = true;
    // A part that was read ahead of the code is out of date if its holder changed under another name.
    if (this.readAhead.length > 0) send("compute", computeOperands("()=>{}", this.readAhead));
    if (outputs.length > 0) this.store(tickets);
    for (const [cell, ref, depth, keys] of aliases) {
      const value = cell ? cell.value : result;
      if (value !== UNSET) relate(value, ref, depth, keys);
    }
    if (catches && (yield* ask("test", `${part(outputs.length + 1)},"truthy"`))) {
      throw new Thrown(result, attempt.position);
    }
    return result;
  }

  private include(value: Cell["value"]): void {
    if (!(value instanceof Closure) || this.helpers.has(value)) return;
    this.helpers.set(value, `$$f${String(this.helpers.size)}`);
    this.all.push({ unit: value.unit ?? unsupported("function"), cells: value.cells });
  }

  private findExtended(): void {
    for (const cell of this.assigned.keys()) if (isText(cell.value)) this.extended.add(cell);
    if (attempt.inheritsHelpers) this.extended.clear();
    if (this.extended.size === 0) return;
    for (const { unit, cells } of this.all) {
      for (const [root, ...keys] of unit.uses.filter((_, index) => !unit.extends?.[index])) {
        this.extended.delete(cells[root]);
        for (const key of keys) if (typeof key === "object" && key) this.extended.delete(cells[key[0]]);
      }
    }
  }

  /** Gives up the containers that the code may keep, and finds what it may change. */
  private prepareInputs(): void {
    const resolved = (select: (unit: Unit) => readonly Path[]): Resolved[] =>
      this.all.flatMap(({ unit, cells }) => select(unit).map((path) => follow(cells, path, this.assigned)));
    const targets = resolved((unit) => unit.targets ?? []).filter(([target]) => !isTable(target));
    const appended = resolved((unit) => unit.uses.filter((_, index) => unit.appends?.[index]));
    const types = this.all.flatMap(({ unit }) => Object.values(unit.appends ?? {}));
    const read = resolved((unit) => unit.uses.filter((_, index) => !unit.appends?.[index]));

    for (const [target] of [...targets, ...appended]) if (target instanceof Ref) takeOverList(target);
    for (const [value] of [...targets, ...read]) {
      for (const part of [value, ...tableContents(value)]) if (part instanceof Ref && part.parts && !isTable(part)) give(part);
    }
    for (const { value } of this.assigned.keys()) if (value instanceof Ref && value.parts) give(value);
    const addedTo = new Set(appended.map(([list]) => list));
    // `list.length` and `list[0]` never show among the inputs, as the guest answers them.
    const looked = this.all.some(({ unit, cells }) =>
      unit.uses.some((path, index) => !unit.appends?.[index] && passes(cells, path, addedTo)),
    );
    const grows = appended.every(([list, rest], index) => rest.length === 0 && growable(list) === types[index]);
    if (grows && !looked && !this.writes && !attempt.inheritsHelpers) {
      for (const list of addedTo) this.appended.set(list as Ref, `$$a${String(this.appended.size)}`);
      return;
    }
    this.writes ||= appended.length > 0;
    this.writesNames ||= types.includes("Object");
    for (const [target, rest] of [...targets, ...appended]) {
      if (target instanceof Closure) unsupported("function");
      if (!(target instanceof Ref)) continue;
      give(target);
      addAffected(target, keysOf(rest), this.affected);
    }
    // What the guest knew of the containers that it gave up does not hold while the code runs.
    if (this.writes) clock.writes++;
  }

  private declare(): void {
    for (const [ref, name] of this.appended) this.declarations.add(`${name}=new ${growable(ref)}()`);
    for (const [cell, name] of this.assigned) {
      const value = cell.value === UNSET ? unsupported("other") : cell.value;
      this.declarations.add(`${name}=${this.extended.has(cell) ? '""' : this.input(value, [])}`);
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
    const variable = this.assigned.get(cells[path[0]]);
    if (variable !== undefined) {
      const steps = path.slice(1).map((key) => (typeof key === "object" && key ? cells[key[0]] : key));
      return variable + this.subscripts(steps);
    }
    const [value, rest] = follow(cells, path, this.assigned);
    if (value === UNSET) {
      this.declarations.add(UNSET_READ);
      return `$$unset(${JSON.stringify(unsetMessage(cells[path[0]]))})`;
    }
    if (value instanceof Closure) {
      const name = rest.length === 0 || CALLS.has(rest[0]) ? this.helpers.get(value) : undefined;
      return (name ?? unsupported("function")) + this.subscripts(rest);
    }
    if (value instanceof Ref && isTable(value)) return this.table(value) + this.subscripts(rest);
    const fresh = value instanceof Ref ? this.appended.get(value) : undefined;
    if (fresh !== undefined) return fresh;
    const keys: Key[] = [];
    if (value instanceof Ref && !this.affected.has(value)) {
      for (let key = rest[0]; isKey(key); key = rest[keys.length]) keys.push(key);
      const exposed = this.writesNames || keys.some((key) => key === "length" || !isNaN(Number(key)));
      if (this.writes && exposed && keys.length > 0) this.readAhead.push(partOf(give(value), keys.with(-1, MISSING)));
    }
    return this.input(value, keys) + this.subscripts(rest.slice(keys.length));
  }

  private table(table: Ref): string {
    let name = this.tables.get(table);
    if (name !== undefined) return name;
    this.tables.set(table, (name = `$$t${String(this.tables.size)}`));
    this.tableDeclarations.push(`${name}=${tableCode(table, (value) => this.use([{ value }], [0]))}`);
    return name;
  }

  private subscripts(steps: readonly Step[]): string {
    const text = (step: Step): string =>
      typeof step === "object" && step !== null ? this.use([step], [0]) : JSON.stringify(step);
    return steps.map((step) => `[${text(step)}]`).join("");
  }

  private input(value: Value, keys: readonly Key[]): string {
    const input = partOf(this.keeps ? give(value) : keys.length > 0 ? lend(value) : lendWhole(value), keys);
    const number = this.inputs.get(input) ?? this.inputs.size;
    this.inputs.set(input, number);
    return `$$(${number})`;
  }

  private findAliases(): [Cell | undefined, Ref, number, (Key | null)[]][] {
    const { unit, cells } = this.main;
    return (unit.aliases ?? []).flatMap(([index, depth, path]) => {
      const [ref, rest] = follow(cells, path, this.assigned);
      return ref instanceof Ref ? [[cells[index], ref, depth, keysOf(rest)]] : [];
    });
  }

  private store(tickets: readonly number[]): void {
    const storing = this.all.flatMap(({ unit, cells }) => (unit.stores ?? []).map((index) => cells[index]));
    const stored = storing.map((cell) => cell.value);
    let index = 0;
    for (const cell of this.assigned.keys()) {
      const value = new Ref(tickets[index++]);
      value.uniform = true;
      assign(cell, this.extended.has(cell) ? concatenation(cell.value as Value, value) : value);
    }
    const holders = [...this.affected].slice(0, 1);
    for (const list of this.appended.keys()) {
      const run = keep(new Ref(tickets[index++]));
      if (Array.isArray(list.parts)) list.parts.push(run);
      (list.runs ??= new Set()).add(run);
      grown(list);
      holders.push(run);
    }
    const removes = this.all.some(({ unit }) => unit.removes);
    const adds = this.all.some(({ unit }) => unit.adds);
    for (const ref of this.affected) {
      renew(ref, tickets[index++] ?? -1, this.affected);
      if (removes) ref.removals = (ref.removals ?? 0) + 1;
      if (adds) ref.additions = (ref.additions ?? 0) + 1;
    }
    for (const cell of storing) if (this.assigned.has(cell)) stored.push(cell.value);
    for (const value of stored) for (const holder of holders) if (value !== UNSET) link(value, holder, 0, 1);
  }
}
