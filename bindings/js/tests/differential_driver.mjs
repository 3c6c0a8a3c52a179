#!/usr/bin/env node
// The twin of tests/differential/driver.cpp, over the package.

import { createInterface } from "node:readline";
import { Conversation } from "coatcheck";

// Looking ahead makes reads that Node does not, so this clock leaves it no time.
let hours = 0;
performance.now = () => ++hours * 3_600_000;

for await (const line of createInterface(process.stdin)) {
  const { source, replies, contracts, now, timeZone } = JSON.parse(line);
  const calls = [];
  const serve = (call) => {
    const reply = replies[calls.push(call) - 1];
    if ("error" in reply) throw new Error(reply.error);
    return reply.result;
  };
  const reader = ({ messages }) => {
    try {
      return JSON.stringify({ found: true, answer: serve({ tool: "extract", prompt: messages.at(-1).content }) });
    } catch {
      return `{"found": false}`;
    }
  };
  const tools = {};
  for (const [tool, contract] of Object.entries(contracts)) tools[tool] = { contract, call: (args) => serve({ tool, args }) };

  Date.now = () => now;
  const limits = { attempts: 1, compute_ms: 60_000 };
  const conversation = await Conversation.create({ tools, reader, timeZone, limits, onCard: () => true });
  console.log(JSON.stringify({ ...(await conversation.run("Run the plan.", { plan: source })), calls }));
  await conversation.close();
}
