// Prints the memory and the time of a turn that reads 1 MB, at turn 20 and at the last.
// Usage: node long_conversation.mjs TURNS

import assert from "node:assert/strict";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { office, planning } from "./support.mjs";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

let turn = 0;
const { run } = await office({
  planner: planning(`return run("big", {}).text[0];`),
  tools: { big: { contract: { kind: "read" }, call: () => ({ text: String(turn).padEnd(1 << 20, "x") }) } },
});

async function measureAt(last) {
  const times = [];
  while (turn++ < last) {
    const start = performance.now();
    assert.equal((await run()).answer, String(turn)[0]);
    times.push(performance.now() - start);
  }
  turn = last;
  collect();
  const median = times.slice(-11).sort((a, b) => a - b)[5];
  return { megabytes: Math.round(process.memoryUsage.rss() / 1e6), ms: Math.round(median) };
}

console.log(JSON.stringify({ early: await measureAt(20), late: await measureAt(Number(process.argv[2])) }));
