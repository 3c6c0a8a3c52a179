// The guard for the OpenAI Agents SDK: `guarded(guard, new Runner()).run(agent, input)`.
//
// The SDK has no hook for a model's reply, and hides the agent and the runner behind `asTool`. So models
// are wrapped, and so are `Runner.run` and `Agent.getAllTools`, which start every run and every step.
// Outside a guarded run, all of them do as before.

import { AsyncLocalStorage } from "node:async_hooks";
import type { Guard } from "../guard.ts";
import type { Item } from "./openai_agents_items.ts";
import { type Context, type ModelRequest, resume, Run, type State, type Tool } from "./openai_agents_run.ts";
import { checkArguments, type Facts, overriding } from "./verdicts.ts";

export type { Facts };

interface Model {
  getResponse(request: ModelRequest): Promise<{ output: Item[] }>;
  getStreamedResponse(request: ModelRequest): AsyncIterable<{ type: string; response?: { output: Item[] } }>;
}

interface Agent {
  model?: Model | string;
  getAllTools: (this: Agent, context: Context, ...more: unknown[]) => Promise<Tool[]>;
}

interface Runner {
  config: { model?: Model | string; modelProvider: { getModel(name?: string): Model | Promise<Model> } };
  run: (this: Runner, agent: Agent, input: string | Item[] | State, ...more: unknown[]) => Promise<unknown>;
}

/** The guarded run that this code serves, or that is about to start. */
const runs = new AsyncLocalStorage<{ run: Run; started: boolean }>();
const wrapped = new WeakSet<object>();

/**
 * `runner`, with every tool call of its runs judged by `guard`, which serves one conversation. That covers
 * handoffs and agents that are tools. If the guard asks, the run is interrupted for approval.
 */
export function guarded<AppRunner extends { config: object; run: unknown }>(
  guard: Guard,
  runner: AppRunner,
  facts: Facts = {},
): AppRunner {
  checkArguments(guard, facts);
  const inner = runner as unknown as Runner;
  if (typeof runner.run !== "function") throw new TypeError("guarded: the second argument must be a `Runner`");
  watchRuns(inner);
  return overriding(inner, {
    run(...given) {
      const above = runs.getStore()?.run;
      // Another guard does not know what the parent has read.
      const own = new Run(guard, above ? { ...facts, subagent: true, untrusted: true } : facts);
      return runs.run({ run: above?.guard === guard ? above.ofSubagent() : own, started: false }, () => inner.run(...given));
    },
  }) as unknown as AppRunner;
}

function once<T extends object>(value: T, wrap: () => T): T {
  if (wrapped.has(value)) return value;
  const wrapper = wrap();
  wrapped.add(wrapper);
  return wrapper;
}

/** The prototype of the SDK's own class. */
function baseOf<T extends object>(object: T, method: keyof T): T {
  const next = Object.getPrototypeOf(object) as T | null;
  return next !== null && method in next ? baseOf(next, method) : object;
}

function watchRuns(runner: Runner): void {
  const base = baseOf(runner, "run");
  const start = base.run;
  base.run = once<Runner["run"]>(
    start,
    () =>
      async function (agent, input, ...more) {
        const now = runs.getStore();
        if (now === undefined) return await start.call(this, agent, input, ...more);
        watchSteps(agent);
        watchModelOf(this.config);
        const provider = this.config.modelProvider;
        const getModel = async (name?: string): Promise<Model> => watched(await provider.getModel(name));
        this.config.modelProvider = once(provider, () => overriding(provider, { getModel }));
        if (typeof input !== "string" && !Array.isArray(input)) resume(input);
        const run = now.started ? now.run.ofSubagent() : now.run;
        return await runs.run({ run, started: true }, () => start.call(this, agent, input, ...more));
      },
  );
}

function watchSteps(agent: Agent): void {
  const base = baseOf(agent, "getAllTools");
  const { getAllTools } = base;
  base.getAllTools = once(
    getAllTools,
    () =>
      async function (context, ...more) {
        const tools = await getAllTools.call(this, context, ...more);
        const run = runs.getStore()?.run;
        if (run === undefined) return tools;
        watchModelOf(this);
        return run.beginStep(this, context, tools);
      },
  );
}

function watchModelOf(holder: { model?: Model | string }): void {
  if (typeof holder.model === "object") holder.model = watched(holder.model);
}

function watched(model: Model): Model {
  const judged = <Reply extends { output: Item[] }>(request: ModelRequest, reply: Reply): Reply => {
    const run = runs.getStore()?.run;
    return run === undefined ? reply : { ...reply, output: run.judge(request, reply.output) };
  };
  return once(model, () =>
    overriding(model, {
      getResponse: async (request) => judged(request, await model.getResponse(request)),
      async *getStreamedResponse(request) {
        for await (const event of model.getStreamedResponse(request)) {
          const { type, response } = event;
          yield type === "response_done" && response ? { ...event, response: judged(request, response) } : event;
        }
      },
    }),
  );
}
