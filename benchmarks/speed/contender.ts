// One JavaScript contender in one process. Usage: node contender.ts NAME. measure.py describes the exchange.
// Each contender imports its library only when it is opened, which is how a cold start is timed.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { compileFunction } from "node:vm";
import type { Contract, Limits } from "coatcheck";

interface Task {
  sentence: string;
  contracts: Record<string, Contract>;
  limits: Limits;
  javascript: string;
  documents: Record<string, string>;
  rows: unknown[];
  on_disk: boolean;
  server: string[] | null;
  reader_seconds: number;
  concurrency: number;
  earlier_turns: number;
}

interface Job {
  first: Task | null;
  task: Task;
  copies: number;
  repeats: number;
  seconds: number;
}

type Run = () => Promise<unknown>;
type Office = Record<string, (args: Record<string, unknown>) => unknown>;

function office(task: Task, sent: unknown[]): Office {
  return {
    findContact: ({ name }) => ({ name, email: "bob@corp.example" }),
    readFile: ({ name }) => ({ text: task.documents[String(name)], sharedWith: ["bob@corp.example"] }),
    readTable: () => task.rows,
    lookUp: ({ id }) => ({ id, amount: Number(id) % 7 }),
    saveRow: ({ id }) => ({ id }),
    sendEmail: ({ to, subject, body }) => {
      sent.splice(0, sent.length, to, subject, body);
      return null;
    },
  };
}

function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "coatcheck-bench-"));
  process.env.XDG_STATE_HOME = folder;
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

async function scratchStore() {
  const { fileStore } = await import("coatcheck/file-store");
  return fileStore(join(scratchFolder(), "state"));
}

async function overMcp([command, ...args]: string[], concurrency: number) {
  const { mcpTools } = await import("coatcheck");
  const { Client } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command, args }));
  const pins = join(scratchFolder(), "pins");
  return mcpTools(client, { name: "rows", contracts: { lookUpSlowly: { kind: "read" } }, concurrency, pins });
}

async function runtime(task: Task): Promise<Run> {
  const { Conversation } = await import("coatcheck");
  const sent: unknown[] = [];
  const tools = Object.entries(office(task, sent)).map(([name, call]) => [name, { call, contract: task.contracts[name] }]);
  const reply = "```js\n" + task.javascript + "\n```";
  const conversation = await Conversation.create({
    tools: task.server ? await overMcp(task.server, task.concurrency) : Object.fromEntries(tools),
    planner: () => reply,
    reader: Object.assign(() => sleep(task.reader_seconds * 1000, '{"found": true, "answer": "Someone"}'), {
      concurrency: task.concurrency,
    }),
    limits: task.limits,
    ...(task.on_disk ? { store: await scratchStore() } : {}),
  });
  const run = async () => {
    const result = await conversation.run(task.sentence);
    if (result.status !== "ok") throw new Error(result.text);
    return [result.answer, sent];
  };
  for (let turn = 0; turn < task.earlier_turns; turn++) await run();
  return run;
}

/** The package `run`, through its awaited or its blocking host functions. */
async function peer(task: Task, style: "awaited" | "blocking"): Promise<Run> {
  const { createRunner } = await import("run");
  const sent: unknown[] = [];
  const functions = { tools: office(task, sent) };
  const limits = { maxBridgeRequests: 1_000_000, timeoutMs: 600_000 };
  const runner = createRunner(style === "blocking" ? { limits, syncHostFunctions: functions } : { limits });
  const call = style === "blocking" ? "tools.$1($2)" : "(await tools.$1($2))";
  const source = task.javascript.replaceAll(/run\("(\w+)", (\{.*\})\)/g, call);
  const input = style === "blocking" ? { source } : { source, hostFunctions: functions };
  return async () => {
    // On a busy machine its blocking bridge now and then fails. One slow run does not move a median.
    const result = await runner.run(input).catch((error: { code?: string }) => {
      if (error.code !== "RUN_PROTOCOL_ERROR") throw error;
      return runner.run(input);
    });
    if (result.status !== "completed") throw new Error(`the run was ${result.status}`);
    return [result.value, sent];
  };
}

/** The plan as a plain function of Node's, with no sandbox. */
function plain(task: Task): Promise<Run> {
  const sent: unknown[] = [];
  const tools = office(task, sent);
  const plan = compileFunction(task.javascript, ["run"]) as (run: (tool: string, args: Record<string, unknown>) => unknown) => unknown;
  return Promise.resolve(() => Promise.resolve([plan((tool, args) => tools[tool](args)), sent]));
}

const contenders: Record<string, (task: Task) => Promise<Run>> = {
  runtime,
  plain,
  run_awaited: (task) => peer(task, "awaited"),
  run_blocking: (task) => peer(task, "blocking"),
};

const now = () => performance.now() / 1000;
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

async function tell(report: unknown): Promise<void> {
  globalThis.gc?.();
  console.log(JSON.stringify(report));
  await lines.next();
}

async function timed(run: Run, atLeast: number, seconds: number): Promise<number[]> {
  const times: number[] = [];
  const end = now() + seconds;
  while (times.length < atLeast || (now() < end && times.length < 200)) {
    const start = now();
    await run();
    times.push(now() - start);
  }
  return times;
}

const open = contenders[process.argv[2]];
const job = JSON.parse((await lines.next()).value) as Job;
const opened = job.first ? [await open(job.first)] : [];
for (const run of opened) await run();
await tell("ready");
const start = now();
let result: unknown;
for (let copy = 0; copy < job.copies; copy++) {
  opened.unshift(await open(job.task));
  result = await opened[0]();
}
let times = [now() - start];
if (job.repeats) {
  await timed(opened[0], 1, job.seconds);
  times = await timed(opened[0], job.repeats, job.seconds);
}
await tell({ times, result });
process.exit(0);
