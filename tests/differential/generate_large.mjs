// Random loops with calls over containers so large that a realm gets only excerpts of them.

import { random } from "./random.mjs";

/** The same seed always gives the same plan. */
export function generateLarge(seed) {
  const { below, pick } = random(seed);
  const index = () => pick([below(60), `n * ${below(9)}`, `n + ${below(40)}`, "list.length - 2", "0"]);
  const offset = () => pick([index(), `-${1 + below(5)}`, "undefined", "1.5", "99"]);
  const key = () => pick([`"key " + (${index()})`, `"key " + (${index()})`, index(), "k", '"new"', '"$"', '"toString"']);
  const value = () => pick(["n", "k", "undefined", "[n]", "{ n }", `list[${index()}]`, `map.get(${key()})`]);
  const few = () => `[${Array.from({ length: below(3) }, value).join()}]`;

  const look = () =>
    pick([
      `list.at(${offset()})`,
      `list.slice(${offset()}, ${offset()})`,
      `list.concat(${value()}, list).length`,
      `[${value()}, ...list, ...${few()}].slice(-4)`,
      `[list.indexOf(${value()}), ${index()} in list, Array.isArray(list), list instanceof Array]`,
      `rows.${pick(["find", "findLast", "findIndex", "some", "filter"])}(row => row.id === ${index()})`,
      `rows.includes(byId[${index()}])`,
      `[${key()} in object, Object.hasOwn(object, ${key()}), typeof object[${key()}]]`,
      `${pick(["Object.keys", "Object.entries", "JSON.stringify", "structuredClone"])}(${pick(["object", "list"])})`,
      `[map.has(${key()}), map.get(${key()}), map.size, map instanceof Map]`,
      `[set.has(${key()}), set.has(${value()}), set.size, String(set)]`,
      `[...${pick(["map", "map.keys()", "new Set(set)"])}].slice(-3)`,
      `[1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map(x => set.has("key " + x * n))`,
      `(() => { let at = "key " + n, steps = 0; while (at !== "key 0") at = chain[at], steps++; return steps; })()`,
    ]);

  const change = () =>
    pick([
      `list.${pick(["push", "unshift"])}(...${few()})`,
      `seen(list.${pick(["pop", "shift"])}())`,
      `seen(list.splice(${offset()}, ${pick(["0", "1", "3", "-1", "undefined"])}, ...${few()}))`,
      `list[${below(20)} % list.length || 0] = ${value()}`,
      `list.length = Math.min(list.length, ${30 + below(30)})`,
      `list = ${pick([`list.concat(${few()})`, `${few()}.concat(list)`, `[...list, ${value()}]`, "list.slice(1)"])}`,
      `list.${pick(["reverse()", "sort()", "fill(n, 2, 4)"])}`,
      `object[${key()}] = ${value()}`,
      `delete object[${key()}]`,
      `Object.assign(object, { [${key()}]: n, z: k })`,
      `map.set(${key()}, ${value()})`,
      `seen(${pick(["map", "set"])}.delete(${key()}))`,
      `set.add(${pick([key(), key(), value()])})`,
      `(groups["g" + (${index()}) % 30] ??= []).push(${pick(["n", "{ n }"])})`,
      `{ const group = groups["g" + (${index()}) % 30] ??= []; group.push(n); }`,
      `{ const row = ${pick([`rows.find(row => row.id === n)`, "rows[n]", "byId[n]"])}; row.total += n; }`,
      `seen(${look()})`,
      `seen(${look()})`,
      `run("echo", { value: ${look()} })`,
    ]);

  // With no call in it, the body of an `if` is one computation.
  const statement = () => (below(3) > 0 ? `${change()};` : `if (n) { ${change()}; ${change()}; ${change()}; }`);
  return `const size = run("echo", { value: ${40 + below(30)} }), log = [];
const seen = x => log.push(JSON.stringify(x)), make = f => Array.from({ length: size }, (_, i) => f(i));
let list = make(i => "item " + i);
const rows = make(id => ({ id, total: 0 })), byId = Object.fromEntries(rows.map(row => [row.id, row]));
const object = Object.fromEntries(make(i => [i % 3 ? "key " + i : i, i])), map = new Map(make(i => [i % 3 ? "key " + i : i, i]));
const set = new Set(make(i => i % 3 ? "key " + i : i)), chain = Object.fromEntries(make(i => ["key " + (i + 1), "key " + i]));
const groups = Object.fromEntries(make(i => ["g" + i % 20, make(j => "member " + j).slice(i % 2 * 37)]));
for (let round = 0; round < 4; round++) {
const n = run("next", {}), k = "key " + n;
${Array.from({ length: 2 + below(4) }, statement).join("\n")}
}
return [list, rows, byId, object, groups, [...map], [...set], log];`;
}
