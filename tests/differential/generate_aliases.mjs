// Random plans that change a few lists, objects, collections and strings through several names.

import { random } from "./random.mjs";

const NAMES = {
  list: ["l1", "l2", "holder.list", "o1.list"],
  object: ["o1", "o2", "holder.object"],
  map: ["m1", "m2", "holder.map"],
  set: ["s1", "s2"],
  text: ["t1", "t2", "holder.text"],
};

/** The same seed always gives the same plan. */
export function generateAliases(seed) {
  const { below, pick, oneOf } = random(seed);
  const name = (...types) => pick(NAMES[pick(types)]);
  const number = () =>
    pick([below(3), "n", "i", 'run("next", {}) % 3', `${name("list", "text")}.length`, `${name("map")}.size`]);
  const key = () => pick(["k", "k + i", '"a"', `"k" + ${number()}`]);
  const value = () => pick([number(), number(), name("text"), "item", `{ n: ${number()} }`, `[${number()}]`]);
  const condition = () => pick(["n", "!n", "i", "true", `${number()} > 1`, `${name("set")}.has(${number()})`]);
  const shown = () =>
    pick([name("list", "object", "text"), `[...${name("map", "set")}]`, `${name("object")}[${key()}]`]);

  function change() {
    const type = pick(Object.keys(NAMES));
    return pick([
      `${name("list")}.push(${value()})`,
      `${name("list")}.${pick(["pop", "shift"])}()`,
      `${name("list")} = [...${name("list")}]`,
      `${name("object")}${pick([".z", `[${key()}]`])} = ${value()}`,
      `${name("object")} = { list: [], ...${name("object")} }`,
      `delete ${name("object")}[${key()}]`,
      `${name("map")}.${pick([`set(${key()}, ${value()})`, `delete(${key()})`])}`,
      `${name("set")}.${pick(["add", "delete"])}(${number()})`,
      `${name("text")} += ${pick([number(), `${name("text")}.slice(0, 2)`])}`,
      `${name(type)} = ${name(type)}`,
      pick(["item.n++", `item = { n: ${number()} }`]),
      pick([`addItem(${value()})`, `addText(${number()})`, `addKey(${key()})`]),
      `run("echo", { value: ${shown()} })`,
    ]);
  }

  function statement(depth) {
    const body = () => Array.from({ length: 1 + below(2) }, () => statement(depth - 1)).join("\n");
    const bounded = (head) => `{ let rounds = 0;\n${head} {\nif (++rounds > 3) break;\n${body()}\nrun("next", {}); } }`;
    if (depth === 0 || below(4) === 0) return `${change()};`;
    return oneOf(
      () => `if (${condition()}) {\n${body()}\n}`,
      () => `${condition()} && (${change()});`,
      () => `[0, 1].forEach(i => (${change()}));`,
      () => `for (let i = 0; i < 2; i++) {\n${body()}\n}`,
      () => `try {\n${body()}\nif (${condition()}) throw 1;\n${change()};\n} catch {}`,
      () => bounded(`for (const each of ${name("list", "map", "set")})`),
      () => bounded(`while (${name("list")}.length)`),
    );
  }

  const echoed = (literal) => `run("echo", { value: ${literal} })`;
  return `let n = run("next", {}), i = 1, k = ${echoed('"k"')}, item = { n: 0 }, t1 = "", t2 = \`\${n}\`;
let l1 = [], l2 = ${pick(["l1", "[1]", echoed("[1, 2]")])};
let o1 = { list: ${pick(["[]", "l1"])} }, o2 = ${pick(["o1", "{ list: [] }", echoed("{ list: [] }")])};
let m1 = new Map(), m2 = ${pick(["m1", "new Map()", "new Map([[1, 2], [3, 4]])"])};
let s1 = new Set(), s2 = ${pick(["s1", "new Set([1, 2, 0])"])};
const holder = { list: ${pick(["[]", "l2"])}, object: ${pick(["{ list: [] }", "o2"])}, map: m1, text: "h" };
const addItem = x => l1.push(x), addText = x => t1 += x, addKey = x => { o1[x] = 1; };
${Array.from({ length: 2 + below(4) }, () => statement(2)).join("\n")}
return [l1, l2, o1, o2, t1, t2, holder, item, [m1, m2, holder.map, s1, s2].map(x => [...x])];`;
}
