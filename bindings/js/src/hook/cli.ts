#!/usr/bin/env node
// The package's command: `coatcheck hook …` and `coatcheck guard replay`, as in the native program.

import { readFileSync, writeSync } from "node:fs";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import loadCore from "#generated/core";
import { messageOf } from "../errors.ts";
import { type Exchange, openExchange } from "../exchange.ts";
import { machine, thisProcess, withForwardSlashes } from "./machine.ts";

// As in src/hook/machine.hpp.
const DEADLINE_MS = 20_000;
const FAILED = 2;

const USAGE = `Puts Coatcheck's guard in front of a coding agent. CLIENT is claude-code, codex, gemini or opencode.

coatcheck hook install CLIENT [--user]    Add the hook to the client's settings, for this project or for all
coatcheck hook uninstall CLIENT [--user]  Take it out again
coatcheck hook check CLIENT [--user]      Show that the client calls the hook, and that it refuses
coatcheck hook allow CODE [--yes]         Show a call that the hook refused, and let it be made once
coatcheck hook run CLIENT --config FILE   Answer the event on standard input; this is what a client calls
coatcheck guard replay FILE... [--config FILE] [--json]
                                          List what the hook would have refused in transcripts
`;

const OPTIONS_OF: Record<string, string[]> = {
  "hook install": ["user", "project"],
  "hook uninstall": ["user", "project"],
  "hook check": ["user", "project"],
  "hook allow": ["yes"],
  "hook run": ["config"],
  "guard replay": ["config", "json"],
};

function fail(cause: string): never {
  writeSync(2, `coatcheck: ${cause}\n`);
  process.exit(FAILED);
}

function finish(output: string): never {
  writeSync(1, output);
  process.exit(0);
}

function readCommandLine(): { action: string } & Record<string, unknown> {
  const flag = { type: "boolean" } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { user: flag, project: flag, yes: flag, json: flag, version: flag, help: { ...flag, short: "h" }, config: { type: "string" } },
  });
  if (values.version) {
    const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")) as { version: string };
    finish(`coatcheck ${version}\n`);
  }
  if (values.help) finish(USAGE);
  const [group = "", action = "", ...subjects] = positionals;
  const name = `${group} ${action}`;
  const known = OPTIONS_OF[name] ?? fail("this package has the commands `hook` and `guard replay` (see --help)");
  for (const option of Object.keys(values)) if (!known.includes(option)) fail(`\`${name}\` takes no --${option} (see --help)`);
  if (values.user && values.project) fail("--project excludes --user");
  if (values.config === "" || (action === "run" && !values.config)) fail("--config needs the name of a file");
  if (action === "replay" && subjects.length === 0) fail("FILE is required (see --help)");
  if (action !== "replay" && subjects.length !== 1) fail(`give one ${action === "allow" ? "CODE" : "CLIENT"} (see --help)`);
  return { ...values, action, subjects: subjects.map(withForwardSlashes), config: withForwardSlashes(values.config ?? "") };
}

/** Starts core.wasm, with the two imports that native/hook.cpp declares. */
function openCore(): Promise<Exchange> {
  const module = new WebAssembly.Module(readFileSync(new URL("./core.wasm", import.meta.url)));
  return openExchange(loadCore, module, (imports, heap) => {
    let reply: Uint8Array;
    Object.assign(imports["env"] ?? {}, {
      call_machine(head: number, headSize: number, bytes: number, size: number): number {
        try {
          const [name, ...given] = JSON.parse(Buffer.from(heap().subarray(head, head + headSize)).toString()) as [keyof typeof machine];
          const result: unknown = Reflect.apply(machine[name], undefined, [...given, heap().subarray(bytes, bytes + size)]);
          reply = result instanceof Uint8Array ? result : Buffer.from(typeof result === "string" ? result : JSON.stringify(result ?? null));
          return reply.length;
        } catch (error) {
          reply = Buffer.from(messageOf(error));
          return -1 - reply.length;
        }
      },
      take_reply(room: number): void {
        heap().set(reply, room);
      },
    });
  });
}

async function main(): Promise<number> {
  const start = Date.now();
  const command = readCommandLine();
  const head = `${JSON.stringify({ ...command, method: "hook", process: thisProcess() })}\n`;
  if (command.action !== "run") return Number((await openCore())(head));

  setTimeout(() => fail("the hook ran out of time"), DEADLINE_MS);
  const chunks: Buffer[] = [];
  for await (const chunk of process.stdin) chunks.push(chunk as Buffer);
  const request = head + Buffer.concat(chunks).toString();
  // Optimising the module would take several times as long as one event does, and the exit waits for it.
  setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
  const exchange = await openCore();
  // No timer can interrupt WebAssembly, but this can.
  const timeout = Math.max(1, DEADLINE_MS - (Date.now() - start));
  return Number(runInNewContext("exchange(request)", { exchange, request }, { timeout }));
}

process.exit(await main().catch((error: unknown) => fail(messageOf(error))));
