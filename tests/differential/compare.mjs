// Runs plans in Node and in Coatcheck, prints each that differs or is refused, and ends with a line
// of JSON that counts them. Usage:
//   node compare.mjs written|corners|tricky|FOLDER [PART OF A NAME]
//   node compare.mjs generated|aliases|large COUNT [FIRST SEED]
//   node compare.mjs file PLAN.js

import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { now, timeZone } from "./data.mjs";
import { generate } from "./generate.mjs";
import { generateAliases } from "./generate_aliases.mjs";
import { generateLarge } from "./generate_large.mjs";
import { inOrder, runInNode } from "./reference.mjs";
import { makeTools } from "./tools.mjs";

const build = process.env.COATCHECK_BUILD ?? path.join(import.meta.dirname, "../../build");
const faults = ["COMPUTE_FAILED", "TOOL_FAILED", "BAD_ARGUMENTS", "READER_NO_ANSWER"];

function loadPlans(set, detail = "", firstSeed = "0") {
  if (set === "file") return [{ name: detail, source: readFileSync(detail, "utf8") }];
  const make = { generated: generate, aliases: generateAliases, large: generateLarge }[set];
  if (make) {
    const seeds = Array.from({ length: Number(detail) }, (_, index) => Number(firstSeed) + index);
    return seeds.map((seed) => ({ name: `seed ${seed}`, source: make(seed), show: true }));
  }
  const folder = path.resolve(import.meta.dirname, "plans", set);
  return readdirSync(folder)
    .flatMap((file) => {
      const sections = readFileSync(path.join(folder, file), "utf8").matchAll(/^## (.+)\n```js\n([^]*?)^```$/gm);
      return [...sections].map(([, title, source]) => ({ name: `${file}: ${title}`, source }));
    })
    .filter(({ name }) => name.includes(detail));
}

/** A plan whose name says so may differ from Node in the order of its calls, and in nothing else. */
async function expectedOf({ name, source }) {
  const asWritten = await runInNode(source);
  if (!name.endsWith("(in order)")) return asWritten;
  const ordered = await runInNode(inOrder(source));
  const unordered = ({ calls, answer }) => [calls.map(describeCall).sort(), answer];
  assert.deepStrictEqual(unordered(ordered), unordered(asWritten), name);
  return ordered;
}

function runInCoatcheck(plans) {
  const contracts = Object.fromEntries(Object.entries(makeTools()).map(([name, tool]) => [name, tool.contract]));
  const input = plans.map(({ source, expected }) =>
    JSON.stringify({ source, replies: expected.calls, contracts, now, timeZone }),
  );
  const options = { input: input.join("\n"), encoding: "utf8", maxBuffer: Infinity, stdio: ["pipe", "pipe", "inherit"] };
  return execFileSync(path.join(build, "bin/differential_driver"), options).trim().split("\n").map(JSON.parse);
}

const describeCall = (call) => (call ? `${call.tool} ${JSON.stringify(call.args ?? call.prompt)}` : "nothing");
const leaves = (value) => (value && typeof value === "object" ? Object.values(value).flatMap(leaves) : [value]);

/** The reader is shown a prompt, which must hold each piece of the documents and the question, plain or as JSON. */
function sameCall(expected, actual) {
  if (expected?.tool !== "extract" || actual?.tool !== "extract") return describeCall(expected) === describeCall(actual);
  return leaves([expected.args.documents, expected.args.question]).every((leaf) =>
    [String(leaf), JSON.stringify(leaf)].some((form) => actual.prompt.includes(form)),
  );
}

/** Gives "same", "refused" or "different", and why. The calls before a refusal must be Node's too. */
function judge(expected, actual) {
  const refused = actual.status === "PLAN_UNSUPPORTED";
  const ending = actual.status === "ok" ? JSON.stringify(actual.answer) : `${actual.status}: ${actual.text}`;
  const count = Math.max(actual.calls.length, refused ? 0 : expected.calls.length);
  for (let index = 0; index < count; index++) {
    const [ours, theirs] = [actual.calls[index], expected.calls[index]];
    if (!sameCall(theirs, ours)) {
      const calls = `Node:      ${describeCall(theirs)}\n  Coatcheck: ${describeCall(ours)}`;
      return ["different", `call ${index + 1}\n  ${calls}\n  ended with ${ending}`];
    }
  }
  if (refused) return ["refused", actual.text];
  const wanted = expected.threw ?? JSON.stringify(expected.answer);
  const same = "threw" in expected ? faults.includes(actual.status) : ending === wanted;
  return same ? ["same"] : ["different", `the end\n  Node:      ${wanted}\n  Coatcheck: ${ending}`];
}

const plans = loadPlans(...process.argv.slice(2));
for (const plan of plans) plan.expected = await expectedOf(plan);
const outcomes = runInCoatcheck(plans);
const counts = { plans: plans.length, same: 0, refused: 0, different: 0, threw: 0, calls: 0 };
for (const [index, { name, source, show, expected }] of plans.entries()) {
  const [verdict, why] = judge(expected, outcomes[index]);
  counts[verdict]++;
  counts.threw += "threw" in expected;
  counts.calls += expected.calls.length;
  if (verdict !== "same") console.log(`${verdict}: ${name}: ${why}`);
  if (verdict === "different" && show) console.log(source);
}
console.log(JSON.stringify(counts));
