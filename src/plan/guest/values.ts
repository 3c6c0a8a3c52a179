// What a plan's variables hold in the guest. None of it is data from outside the plan.

/** A primitive made only of the plan's own literals. */
export type Literal = undefined | null | boolean | number | string;
export type Value = Literal | Ref | Closure | Settled | Suspended;
export type Key = string | number;
export type ContainerType = "Array" | "Object" | "Map" | "Set";
export type Parts = Value[] | Record<string, Value>;

/** Work that may pause while a batch of commands goes to the core. */
export type Task<T> = Iterable<undefined, T, undefined>;

const finished = { done: true, value: undefined as unknown, next: () => finished, [Symbol.iterator]: () => finished };

/** A task with nothing left to do, far cheaper than a generator. It must go to `yield*` at once. */
export function ready<T>(value: T): Task<T> {
  finished.value = value;
  return finished as Task<T>;
}

/** A change `depth` or more levels below a value may also change `ref`, `shift` levels further down. */
export interface Link {
  ref: Ref;
  depth: number;
  shift: number;
}

/**
 * A ticket, or a container that the guest holds itself until a computation may keep it.
 * All names for the value share one `Ref`, which takes a new ticket when the value changes. Fields
 * are absent until they are set, as most tickets need none of them.
 */
export class Ref {
  /** Up to date while there is no ticket, and after that until a computation writes. */
  declare parts?: Parts;
  /**
   * Containers that computations filled in its place, in order. An array has them among its `parts`.
   * With any, only `push` can use `parts`.
   */
  declare runs?: Set<Value>;
  /** Set for a `Map` or a `Set`, which is all `runs`. */
  declare type?: "Map" | "Set";
  /** Whether it is known to be a string. One that grows by `+=` stays in two `pieces` until it is used. */
  declare isText?: boolean;
  declare pieces?: [Value, Value];
  /** `clock.writes` when `parts` or `length` was last known to be right. */
  declare checked?: number;
  declare length?: number;
  /** A ticket for a copy of `parts`, and the containers that have a copy with this value in it. */
  declare copy?: number;
  declare copiers?: Ref[];
  /** A ticket for an array's first `length` parts, all under one label. Adding to the array leaves it good. */
  declare head?: { ticket: number; length: number };
  /** How many variables and containers hold it. With any, it must be kept up to date. */
  declare names?: number;
  /** Whether all its parts have one label, so that taking the whole loses nothing. */
  declare uniform?: boolean;
  /** How many computations may have taken an entry out of it, and how many may have put one in. */
  declare removals?: number;
  declare additions?: number;
  /** How often the guest has made it its own. */
  declare takeovers?: number;
  /** The value that a `get` took it from, and that value's ticket at the time. */
  declare source?: { ref: Ref; ticket: number | undefined };
  /** The attempt that is making a ticket of `parts`. To meet it again there is a cycle. */
  declare building?: object;
  declare links?: Link[];
  declare children?: Map<string, Ref>;

  constructor(public ticket?: number) {}
}

/** Counts the computations that may change a value. */
export const clock = { writes: 0 };

/** Notes that items were added at the end. */
export function grown(ref: Ref): void {
  const { copiers } = ref;
  ref.copy = ref.copiers = undefined;
  copiers?.forEach(edited);
}

/** Notes any other change, also of the ticket. */
export function edited(ref: Ref): void {
  ref.head = undefined;
  grown(ref);
}

export const UNSET = Symbol();

/** A variable. It is `UNSET` until its declaration has run. */
export interface Cell {
  value: Value | typeof UNSET;
  /** A temporary variable has none. */
  name?: string;
}

/** Node's message for a variable that is `UNSET`. */
export function unsetMessage(cell: Cell): string {
  return `Cannot access '${cell.name}' before initialization`;
}

/** An index into a unit's cells, then keys: fixed, held by another cell, or (null) unknown. */
export type Path = readonly [number, ...(Key | readonly [number] | null)[]];

/** Code with no call of a tool or the reader, as src/plan/unit.cpp writes it. */
export interface Unit {
  /** The pieces of text around the `uses`. */
  code: readonly string[];
  uses: readonly Path[];
  /** `statements` that give no value, a `body` that returns one, or by default an expression. */
  form?: "statements" | "body";
  /** The result is a primitive or is dropped, so it keeps no input alive. */
  keepsNothing?: boolean;
  /** Whether it may change any object. `targets` is a best guess at which. */
  writes?: boolean;
  targets?: readonly Path[];
  /** Whether a change may be to a member with a name, beyond an array's items and length. */
  writesNames?: boolean;
  /** Whether it may take an entry out of a `Map` or a `Set`, and whether it may put one in. */
  removes?: boolean;
  adds?: boolean;
  /** Whether it has a `throw`, by which an input may get out. */
  throws?: boolean;
  /** Whether it calls `$$optional`. */
  optional?: boolean;
  /** The uses that are only added to, each with the type that this takes. They are not among the `targets`. */
  appends?: Readonly<Record<number, ContainerType>>;
  assigns?: readonly number[];
  /** The uses that only receive a `+=` whose result is dropped. */
  extends?: Readonly<Record<number, true>>;
  /** The cells whose value it may put into what it changes. */
  stores?: readonly number[];
  /** The result (-1) or an assigned cell may hold, that many levels down, the object at the path. */
  aliases?: readonly (readonly [number, number, Path])[];
  /** The same expression for the guest to evaluate, given the literal value of each use. */
  fold?: (uses: Literal[]) => Literal;
  /** An expression that keeps and changes nothing, and has no use twice. */
  plain?: boolean;
  /** The code of a `plain` unit with one input for each use, as JSON. The guest sets it. */
  text?: string;
}

/** A function. It has a `unit` if it can go into a computation, and a `body` if it can run here. */
export class Closure {
  constructor(
    readonly unit: Unit | undefined,
    readonly cells: readonly Cell[],
    readonly body?: (args: Value[]) => Task<Value>,
    readonly kind?: "async" | "generator",
  ) {}
}

/** An exception of the plan, as opposed to a fault of the guest. */
export class Thrown extends Error {
  constructor(
    readonly value: Value,
    readonly position: string,
  ) {
    super();
  }
}

/** A promise. Everything runs in order, so it is settled from the start. */
export class Settled {
  constructor(readonly outcome: Value | Thrown) {}
}

/** A generator of the plan's. It yields `[item]` for each item, and nothing where a task would pause. */
export class Suspended {
  constructor(readonly steps: Iterator<[Value] | undefined>) {}
}

export function isLiteral(value: unknown): value is Literal {
  return value === null || (typeof value !== "object" && value !== UNSET);
}

export function isKey(value: unknown): value is Key {
  if (typeof value === "string") return value !== "__proto__" && value.isWellFormed();
  return typeof value === "number" && Object.is(value, value >>> 0) && value < 2 ** 31;
}

/** Notes that a variable or a container now holds the value. */
export function keep<T extends Value>(value: T): T {
  if (value instanceof Ref) value.names = (value.names ?? 0) + 1;
  return value;
}

/** Notes that the variable is done with its value. */
export function release({ value }: Cell): void {
  if (value instanceof Ref && value.names) value.names--;
}

export function assign(cell: Cell, value: Value): Value {
  release(cell);
  return (cell.value = keep(value));
}

/** Whether a container has ever held a function. Until then, none needs searching for one. */
export let hasTables = false;

/** As `keep`, for a container. */
export function keepPart<T extends Value>(value: T): T {
  hasTables ||= value instanceof Closure;
  return keep(value);
}

export function container(parts: Parts): Ref {
  const ref = new Ref();
  ref.parts = parts;
  const values = Array.isArray(parts) ? parts : Object.values(parts);
  for (let i = 0; i < values.length; i++) if (typeof values[i] === "object") keepPart(values[i]);
  return ref;
}

export function record(entries: Iterable<readonly [Key, Value]>): Ref {
  return container(Object.fromEntries(entries));
}

export function isText(value: Cell["value"]): value is string | Ref {
  return typeof value === "string" || (value instanceof Ref && value.isText === true);
}

/** Notes that the value is a string. */
export function text(value: Value): Value {
  if (value instanceof Ref) value.isText = true;
  return value;
}

/** `head + tail`, both strings. */
export function concatenation(head: Value, tail: Value): Value {
  return text(head === "" ? tail : Object.assign(new Ref(), { pieces: [head, tail], uniform: true }));
}

/** `new Map()` or `new Set()`. */
export function collection(type: "Map" | "Set"): Ref {
  return Object.assign(container({}), { type, runs: new Set() });
}

/** The parts of the value, if the guest knows them. */
export function view(value: Value): Parts | undefined {
  if (!(value instanceof Ref) || value.runs) return undefined;
  return value.ticket === undefined || value.checked === clock.writes ? value.parts : undefined;
}

/** The parts of the value, if the guest may change them itself. */
export function owned(value: Value): Parts | undefined {
  return value instanceof Ref && value.ticket === undefined && !value.runs ? value.parts : undefined;
}

/** The type of a container that the guest may add to itself. */
export function growable(value: Cell["value"]): ContainerType | undefined {
  if (!(value instanceof Ref) || value.ticket !== undefined || !value.parts) return undefined;
  return value.type ?? (Array.isArray(value.parts) ? "Array" : "Object");
}

/** `value[key]` if the guest knows it, else `UNSET`. */
export function peek(value: Value, key: unknown): Value | typeof UNSET {
  const parts = typeof value === "string" ? (Object(value) as Parts) : view(value);
  if (parts === undefined || !isKey(key)) return UNSET;
  if (Object.hasOwn(parts, key)) return (parts as Record<Key, Value>)[key];
  return key in parts ? UNSET : undefined;
}

export function link(value: Value, ref: Value, depth: number, shift: number): void {
  if (value instanceof Ref && ref instanceof Ref && value !== ref) (value.links ??= []).push({ ref, depth, shift });
}

/** Notes that `child` is `parent[key]`. */
export function adopt(parent: Ref, key: Value, child: Value): void {
  link(child, parent, 0, 1);
  if (child instanceof Ref && isKey(key)) (parent.children ??= new Map()).set(String(key), child);
}

/** Notes that `part` came from a `get` of `whole[key]`. Returns the `Ref` of an equal `get` before it, if any. */
export function takenFrom(whole: Ref, key: Value, part: Ref): Ref {
  const before = isKey(key) ? whole.children?.get(String(key)) : undefined;
  if (before?.source?.ref === whole && before.source.ticket === whole.ticket) return before;
  adopt(whole, key, part);
  part.uniform = whole.uniform;
  part.source = { ref: whole, ticket: whole.ticket };
  return part;
}
