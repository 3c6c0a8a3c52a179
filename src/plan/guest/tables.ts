// A table is a container with a function in it. No ticket can hold one, so a computation gets it as code.

import { REFUSE } from "./commands";
import { type Cell, Closure, hasTables, owned, type Ref, type Value } from "./values";

function addParts(value: Value, found: Set<Value>): void {
  for (const part of Object.values(owned(value) ?? [])) {
    if (found.has(part)) continue;
    found.add(part);
    addParts(part, found);
  }
}

/** All that a table holds, at any depth; nothing for any other value. */
export function tableContents(value: Cell["value"]): Value[] {
  if (!hasTables || typeof value !== "object") return [];
  const found = new Set<Value>();
  addParts(value, found);
  const contents = [...found];
  return contents.some((part) => part instanceof Closure) ? contents : [];
}

export function isTable(value: Cell["value"]): boolean {
  return tableContents(value).length > 0;
}

/** The table as a literal, given the code of each part. */
export function tableCode(table: Ref, code: (part: Value) => string): string {
  const parts = owned(table) ?? [];
  if (Array.isArray(parts)) return `[${parts.map(code).join()}]`;
  return `{${Object.entries(parts).map(([key, part]) => `${JSON.stringify(key)}:${code(part)}`).join()}}`;
}

/** Makes `body` a refusal if it changes one of the named tables, since the guest would not hear of it. */
export function guardTables(body: string, names: readonly string[]): string {
  const state = `[${names.join()}].flatMap(table=>[Object.isExtensible(table),...Object.entries(table).flat()])`;
  const same = "$$after.length==$$before.length&&$$after.every((x,i)=>Object.is(x,$$before[i]))";
  return `const $$before=${state};try{${body}\n}finally{const $$after=${state};if(!(${same}))return ${REFUSE}}`;
}
