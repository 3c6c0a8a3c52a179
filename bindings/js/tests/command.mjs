#!/usr/bin/env node
// As much of the `coatcheck` command as the black-box suites use, over the package: run, resume and guard,
// in JSON Lines, with MCP servers on standard input and output.

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { Conversation, Guard, mcpTools, openai } from "coatcheck";
import { fileStore } from "coatcheck/file-store";
import { parse } from "smol-toml";

const [text, flag] = [{ type: "string" }, { type: "boolean" }];
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { config: text, state: text, plan: text, json: flag, unattended: flag, approvals: flag },
});
const [command, sentence] = positionals;
const config = options.config ? parse(readFileSync(options.config, "utf8")) : {};
const print = (value) => console.log(JSON.stringify(value));

/** Returns the function that sends the server a request. */
function connect({ command: program, args }) {
  const server = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const waiting = [];
  createInterface(server.stdout).on("line", (line) => {
    const { id, result } = JSON.parse(line);
    waiting[id](result);
  });
  return (method, params) =>
    new Promise((resolve) => {
      server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: waiting.push(resolve) - 1, method, params })}\n`);
    });
}

async function toolsOf([name, server]) {
  const ask = connect(server);
  await ask("initialize", { protocolVersion: "2025-11-25" });
  const client = { listTools: (params) => ask("tools/list", params ?? {}), callTool: (params) => ask("tools/call", params) };
  return mcpTools(client, { name, contracts: config.tools, include: server.include });
}

async function converse() {
  const model = (table) => table && openai({ baseUrl: table.base_url, model: table.model });
  const conversation = await Conversation.create({
    tools: Object.assign({}, ...(await Promise.all(Object.entries(config.servers ?? {}).map(toolsOf)))),
    planner: model(config.planner),
    reader: model(config.reader),
    delegate: model(config.delegate),
    permits: config.permits,
    journal: config.journal,
    addresses: config.user?.addresses,
    timeZone: config.user?.time_zone,
    limits: config.limits,
    store: options.state && fileStore(options.state),
    onCard: (card) => new Promise(() => print({ event: "card", ...card })),
  });
  createInterface(process.stdin).on("line", (line) => {
    const { card, note, stop, ...answer } = JSON.parse(line);
    if (stop) conversation.stop();
    else if (note) conversation.note(note);
    else conversation.answer(card, answer);
  });
  const turn = { unattended: options.unattended, plan: options.plan && readFileSync(options.plan, "utf8") };
  const result = await (command === "run" ? conversation.run(sentence, turn) : conversation.resume());
  await conversation.close();
  process.stdout.write(`${JSON.stringify({ event: "result", ...result })}\n`, () => {
    process.exit(result.status === "ok" ? 0 : 1);
  });
}

async function judge() {
  const { mode, own_hosts: ownHosts } = config.guard ?? {};
  const include = config.include?.filter((name) => name === "coding");
  const settings = { contracts: config.tools, addresses: config.user?.addresses, mode, ownHosts, include };
  for await (const line of createInterface(process.stdin)) {
    const { state, user_words: userWords, ...request } = JSON.parse(line);
    const guard = await Guard.create({ ...settings, approvals: options.approvals, state });
    print({ calls: guard.judge({ ...request, userWords }), state: guard.state });
  }
}

await (command === "guard" ? judge() : converse());
