// The guard for the Vercel AI SDK: `generateText(guarded(guard, { model, tools, prompt }))`.
//
// The model is wrapped, so that the guard reads each reply whole and can put in the links as they were
// seen. `toolApproval` then holds each call to its verdict.

import type { Guard, JudgedCall } from "../guard.ts";
import { type Message, type Part, partsOf, translate } from "./ai_sdk_messages.ts";
import {
  argumentsOf,
  checkArguments,
  type Facts,
  functionCall,
  judge,
  overriding,
  unjudged,
  type Verdicts,
  withoutChanging,
} from "./verdicts.ts";

export type { Facts };

type Status = string | { type: string; reason?: string | undefined } | undefined;
type Policy<Result> = Result | ((...given: unknown[]) => Result | PromiseLike<Result>);
type Call = Part & { toolCallId: string; toolName: string };

interface Model {
  doGenerate(request: { prompt: Message[] }): PromiseLike<{ content: Part[] }>;
  doStream(request: { prompt: Message[] }): PromiseLike<{ stream: ReadableStream<Part> }>;
}

interface Tool {
  type?: string;
  needsApproval?: Policy<boolean>;
  experimental_toolCaller?: { type: string };
}

interface Step {
  model: Model | string;
  messages: Message[];
}

interface Approval {
  toolCall: Call;
  tools?: Record<string, Tool | undefined>;
  toolsContext?: Record<string, unknown>;
  runtimeContext: unknown;
  messages: Message[];
}

interface Settings {
  tools?: Record<string, Tool>;
  toolApproval?: ((approval: Approval) => Status | PromiseLike<Status>) | Record<string, Policy<Status>> | undefined;
  prepareStep?: ((step: Step) => Partial<Step> | undefined | PromiseLike<Partial<Step> | undefined>) | undefined;
  prepareCall?: (call: Settings) => Settings | PromiseLike<Settings>;
  repairToolCall?: ((broken: { toolCall: Call }) => unknown) | undefined;
  experimental_repairToolCall?: Settings["repairToolCall"];
}

const KINDS = ["function", "dynamic", "provider"];
const STREAMED = ["source", "tool-call", "tool-result", "file", "custom"];

/**
 * The settings of `generateText`, `streamText` or a `ToolLoopAgent`, with every tool call judged by
 * `guard`, which serves one conversation. If the guard asks, the call awaits the user's approval.
 */
export function guarded<AppSettings extends object>(guard: Guard, settings: AppSettings, facts: Facts = {}): AppSettings {
  checkArguments(guard, facts);
  const app: Settings = settings;
  for (const [name, tool] of Object.entries(app.tools ?? {})) checkKind(name, tool);
  const watch = new Watch(guard, facts);
  const { prepareStep, prepareCall, toolApproval, repairToolCall = app.experimental_repairToolCall } = app;
  const own: Settings = {
    async prepareStep(step) {
      const prepared = await prepareStep?.(step);
      const messages = watch.withHostedCallsChecked(prepared?.messages ?? step.messages);
      const model = watch.over(resolved(prepared?.model ?? step.model));
      return { ...prepared, model, ...(messages && { messages }) };
    },
    async toolApproval(approval) {
      checkKind(approval.toolCall.toolName, approval.tools?.[approval.toolCall.toolName]);
      if (approval.toolCall.providerExecuted) return await appsStatus(toolApproval, approval);
      const { verdict, message: reason } = watch.take(approval.toolCall, approval.messages);
      if (verdict === "refuse") return { type: "denied", reason };
      const status = await appsStatus(toolApproval, approval);
      const denied = (typeof status === "object" ? status.type : status) === "denied";
      return verdict === "allow" || denied ? status : { type: "user-approval", reason };
    },
  };
  if (repairToolCall) {
    own.repairToolCall = (broken) => {
      watch.forget(broken.toolCall);
      return repairToolCall(broken);
    };
  }
  if (prepareCall) {
    // What it returns replaces all settings, the guard's too.
    own.prepareCall = async (call) =>
      guarded(guard, await prepareCall({ ...call, prepareStep, toolApproval, repairToolCall }), facts);
  }
  return { ...settings, ...own };
}

function checkKind(name: string, tool: Tool | undefined): void {
  if (!KINDS.includes(tool?.type ?? "function")) {
    throw new TypeError(`the guard cannot check ${name}, a tool of the type ${String(tool?.type)}`);
  }
  if ((tool?.experimental_toolCaller?.type ?? "provider") !== "provider") {
    throw new TypeError(`the guard cannot check ${name}, which calls other tools itself`);
  }
}

function resolved(model: Model | string): Model {
  if (typeof model !== "string") return model;
  throw new TypeError(`the guard cannot watch a model that \`prepareStep\` only names: return gateway("${model}")`);
}

/** What the SDK would have decided, which it no longer does once `toolApproval` is a function. */
async function appsStatus(policies: Settings["toolApproval"], approval: Approval): Promise<Status> {
  if (typeof policies === "function") return await policies(approval);
  const { toolCall, tools, toolsContext, runtimeContext, messages } = approval;
  const { toolName, toolCallId, input } = toolCall;
  const context = toolsContext?.[toolName];
  const policy = policies && Object.hasOwn(policies, toolName) ? policies[toolName] : undefined;
  if (typeof policy === "function") return await policy(input, { toolCallId, messages, toolContext: context, runtimeContext });
  if (policy) return policy;
  const needs = tools?.[toolName]?.needsApproval;
  return (typeof needs === "function" ? await needs(input, { toolCallId, messages, context }) : needs) ? "user-approval" : undefined;
}

function isClientCall(part: Part): part is Call {
  return part.type === "tool-call" && !part.providerExecuted;
}

/** The yeses in `parts`, by the id of their call. */
function yesesIn(parts: readonly Part[]): Map<string | undefined, Part> {
  const asked = new Map(parts.filter(({ type }) => type === "tool-approval-request").map((part) => [part.approvalId, part]));
  const yeses = parts.filter(({ type, approved }) => type === "tool-approval-response" && approved);
  return new Map(yeses.map((yes) => [asked.get(yes.approvalId)?.toolCallId, yes]));
}

class Watch {
  readonly #guard: Guard;
  readonly #facts: Facts;
  readonly #verdicts: Verdicts = new Map();

  constructor(guard: Guard, facts: Facts) {
    this.#guard = guard;
    this.#facts = facts;
  }

  over(model: Model): Model {
    return overriding(model, {
      doGenerate: async (request) => {
        const reply = await model.doGenerate(request);
        return { ...reply, content: this.#judgeReply(request.prompt, reply.content) };
      },
      doStream: async (request) => {
        const reply = await model.doStream(request);
        return { ...reply, stream: reply.stream.pipeThrough(this.#holdingCalls(request.prompt)) };
      },
    });
  }

  /** A verdict is used once. A call that comes back with an approval, or was repaired, is judged as it is now. */
  take(call: Call, messages: readonly Message[]): JudgedCall {
    const id = call.toolCallId;
    const kept = this.#verdicts.get(id);
    this.forget(call);
    const parts = messages.flatMap(partsOf);
    const resumed = yesesIn(parts).has(id) && !parts.some((part) => part.type === "tool-result" && part.toolCallId === id);
    if (kept !== undefined && !resumed) return kept;
    const open = this.#judge(messages).get(id);
    const verdict = withoutChanging(resumed && open ? open : this.#judgeAside(call), call.input);
    if (resumed && verdict.verdict === "ask") this.#guard.judge({ ...this.#facts, newMessages: [], approved: [id] });
    return verdict;
  }

  forget(call: Call): void {
    this.#verdicts.delete(call.toolCallId);
  }

  /** The provider makes its call when it reads the yes, so a yes to a refused call must become a no. */
  withHostedCallsChecked(messages: Message[]): Message[] | undefined {
    const parts = messages.flatMap(partsOf);
    const yeses = yesesIn(parts);
    for (const { type, toolCallId } of parts) if (type === "tool-result") yeses.delete(toolCallId);
    const calls = parts.filter((part): part is Call => part.type === "tool-call" && !!part.providerExecuted);
    const noes = new Map<Part, Part>();
    for (const call of calls) {
      const yes = yeses.get(call.toolCallId);
      if (yes === undefined) continue;
      this.#judge(messages);
      const { verdict, message: reason = "" } = withoutChanging(this.#judgeAside(call), call.input);
      if (verdict === "refuse") noes.set(yes, { ...yes, approved: false, reason });
    }
    if (noes.size === 0) return undefined;
    return messages.map((message) =>
      message.role === "tool" ? { ...message, content: partsOf(message).map((part) => noes.get(part) ?? part) } : message,
    );
  }

  #judge(messages: readonly Message[]): Verdicts {
    return judge(this.#guard, { ...this.#facts, messages: translate(messages) });
  }

  /** Judged as a sub-agent's, a call leaves the guard's place in the history as it is. */
  #judgeAside({ toolCallId, toolName, input }: Call): JudgedCall {
    const request = { ...this.#facts, messages: [functionCall(toolCallId, toolName, input)], subagent: true };
    return judge(this.#guard, request).get(toolCallId) ?? unjudged(toolCallId);
  }

  #judgeReply(prompt: readonly Message[], reply: readonly Part[]): Part[] {
    // Providers list a reply's sources last, but the model read them before it wrote its calls.
    const content = [...reply.filter((part) => !isClientCall(part)), ...reply.filter(isClientCall)];
    const verdicts = this.#judge([...prompt, { role: "assistant", content }]);
    return reply.map((part) => {
      if (!isClientCall(part)) return part;
      const verdict = verdicts.get(part.toolCallId) ?? unjudged(part.toolCallId);
      this.#verdicts.set(part.toolCallId, verdict);
      return { ...part, input: argumentsOf(verdict, part.input as string) };
    });
  }

  /** Calls wait for the end of the reply, as the SDK's running of them does. All else passes at once. */
  #holdingCalls(prompt: readonly Message[]): TransformStream<Part, Part> {
    let reply: Part[] = [];
    const release = (out: TransformStreamDefaultController<Part>): void => {
      if (reply.length > 0) for (const call of this.#judgeReply(prompt, reply).filter(isClientCall)) out.enqueue(call);
      reply = [];
    };
    return new TransformStream({
      transform(part: Part & { delta?: string }, out) {
        const last = reply.at(-1);
        if (part.type === "finish") release(out);
        else if (STREAMED.includes(part.type)) reply.push(part);
        else if (part.type === "text-delta" && last?.type === "text") last.text = `${last.text ?? ""}${part.delta ?? ""}`;
        else if (part.type === "text-delta") reply.push({ type: "text", text: part.delta ?? "" });
        if (!isClientCall(part)) out.enqueue(part);
      },
      flush: release,
    });
  }
}
