// Runs everyday loops over 99 and 990 items. Prints a line of JSON for each: whether its answers are Node's, and
// the bytes that went to and from the workers at each size. The plans are model-written.

import { execFileSync } from "node:child_process";
import path from "node:path";

const build = process.env.COATCHECK_BUILD ?? path.join(import.meta.dirname, "../../build");

const loop = (before, body, answer) => `${before}\nfor (const x of run("list", {})) { ${body} }\nreturn ${answer};`;
const read = 'const r = run("one", { id: x.id });';
const page = 'run("page", { id: x.id })';

const plans = {
  "group in an object": loop("const g = {};", `${read} (g[r.kind] ??= []).push(x);`, "g"),
  "group by many keys, through a name": loop("const g = {};", `${read} const l = g[r.tag] ??= []; l.push(r);`, "g"),
  "group in a Map": loop("const g = new Map();", `${read} g.set(r.kind, [...(g.get(r.kind) ?? []), r]);`, "[...g]"),
  concat: loop("let all = [];", `all = all.concat(${page});`, "all"),
  "skip what was seen": loop("const seen = new Set();", `if (seen.has(x.tag)) continue; seen.add(x.tag); ${read}`, "[...seen]"),
  "join by find": loop('const all = run("list", {}), out = [];', `${read} out.push(all.find(c => c.id === r.other).name);`, "out"),
  "a text in a template": loop('let text = "";', `${read} text = \`\${text}\${r.name} has \${r.other}. \`;`, "text"),
  "a text in a sum": loop('let text = "";', 'text = text + run("one", { id: x.id }).name + ", ";', "text"),
  "running total": loop("const out = [{ n: 0 }];", `${read} out.push({ n: out.at(-1).n + r.other });`, "out"),
};

function job(source, size) {
  const row = (id) => ({ id, name: `Customer ${id}`, kind: `k${id % 7}`, tag: `tag ${(id * 7919) % (size >> 1)}`, other: (id * 31) % size });
  const tools = {
    list: () => Array.from({ length: size }, (_, id) => row(id)),
    one: ({ id }) => row(id),
    page: ({ id }) => [row(2 * id), row(2 * id + 1)],
  };
  const replies = [];
  const answer = new Function("run", source)((tool, args) => {
    replies.push({ result: tools[tool](args) });
    return tools[tool](args);
  });
  const contracts = Object.fromEntries(Object.keys(tools).map((tool) => [tool, { kind: "read" }]));
  const input = JSON.stringify({ source, replies, contracts, now: 0, timeZone: "UTC" });
  const outcome = JSON.parse(execFileSync(path.join(build, "bin/differential_driver"), { input, maxBuffer: Infinity }));
  return { same: JSON.stringify(outcome.answer) === JSON.stringify(answer), bytes: outcome.workerBytes };
}

for (const [name, source] of Object.entries(plans)) {
  console.log(JSON.stringify({ name, small: job(source, 99), large: job(source, 990) }));
}
