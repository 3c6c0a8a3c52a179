// One run of the OpenAI Agents SDK: has its calls judged, and holds each kind of tool to the verdict.

import type { Guard, JudgedCall } from "../guard.ts";
import { isApprovalRequest, type Item, translate } from "./openai_agents_items.ts";
import { argumentsOf, type Facts, judge, unjudged, type Verdicts, withoutAsking, withoutChanging } from "./verdicts.ts";

export interface ModelRequest {
  systemInstructions?: string;
  input: string | Item[];
  previousResponseId?: string;
  conversationId?: string;
  handoffs: { toolName: string }[];
}

export interface Context {
  isToolApproved(call: { toolName: string; callId: string }): boolean | undefined;
  rejectTool(item: { rawItem: Item; agent: object; name: string; toolName: string }, why: { message: string }): void;
  toJSON(): { approvals: Record<string, Record<"approved" | "rejected", boolean | string[]>> };
}

export interface Tool {
  type: string;
  name: string;
  needsApproval?: (context: Context, input: unknown, callId: string) => Promise<boolean>;
  inputGuardrails?: object[];
  onApproval?: unknown;
  environment?: { type: string };
  providerData?: { type?: string; execution?: string; server_label?: string; on_approval?: unknown };
}

export interface State {
  getInterruptions(): { rawItem: Item }[];
  _context: Context;
  _lastProcessedResponse?: {
    functions: { toolCall: Item; tool: Tool }[];
    shellActions: { toolCall: Item; shell: Tool }[];
    applyPatchActions: { toolCall: Item; applyPatch: Tool }[];
  };
}

interface Step {
  agent: object;
  context: Context;
  /** Copies, for this step alone. */
  tools: Tool[];
  verdicts: Verdicts;
}

const verdictsOf = new WeakMap<Tool, Verdicts>();

export class Run {
  readonly guard: Guard;
  readonly #facts: Facts;
  readonly #stopped = new Set<string>();
  #step?: Step;

  constructor(guard: Guard, facts: Facts) {
    this.guard = guard;
    this.#facts = facts;
  }

  ofSubagent(): Run {
    const { unattended = false, untrusted = false } = this.#facts;
    return new Run(this.guard, { unattended, untrusted, subagent: true });
  }

  /** The tools as the agent's next step uses them. Throws for a kind that nothing here can stop. */
  beginStep(agent: object, context: Context, tools: Tool[]): Tool[] {
    const verdicts: Verdicts = new Map();
    this.#step = { agent, context, verdicts, tools: tools.map((tool) => checked(tool, verdicts)) };
    return this.#step.tools;
  }

  /** The model's reply as it may be acted on. */
  judge(request: ModelRequest, reply: Item[]): Item[] {
    const step = this.#step;
    if (step === undefined) return reply; // The app is using the model with no agent.
    // Another agent's call may have had the same id.
    for (const id of idsOf(step.context, "rejected")) this.#stopped.add(id);
    const approved = idsOf(step.context, "approved").filter((id) => !this.#stopped.has(id));
    const input = typeof request.input === "string" ? [{ role: "user", content: request.input }] : request.input;
    const items = [...input, ...reply].flatMap(translate);
    const onlyNew = (request.previousResponseId ?? request.conversationId) !== undefined && !this.#facts.subagent;
    const history = onlyNew ? { newMessages: items } : { messages: items };
    const verdicts = judge(this.guard, { ...this.#facts, ...history, approved, system: request.systemInstructions ?? "" });
    for (const [id, verdict] of verdicts) step.verdicts.set(id, verdict);
    const settled = reply.map((item) => (item.type === "function_call" ? settleFunction(step, item, request) : settleOther(step, item)));
    for (const { id, verdict } of step.verdicts.values()) if (verdict === "refuse") this.#stopped.add(id);
    return settled;
  }
}

/** The calls of a state that was loaded from text have no verdicts. Those with no answer must still wait. */
export function resume(state: State): void {
  const waiting = new Set(state.getInterruptions().map(({ rawItem }) => rawItem.callId));
  const step = state._lastProcessedResponse;
  if (step === undefined && waiting.size === 0) return;
  if (step === undefined) throw new Error("the guard cannot find the calls that this run waits for");
  for (const id of [...idsOf(state._context, "approved"), ...idsOf(state._context, "rejected")]) waiting.delete(id);
  const held = (tool: Tool, { callId = "" }: Item): Tool => (waiting.has(callId) ? setApproval(copyOf(tool), callId, true) : tool);
  for (const call of step.functions) {
    const { callId = "" } = call.toolCall;
    const verdicts = verdictsOf.get(call.tool);
    if (verdicts?.has(callId) === false) verdicts.set(callId, { ...unjudged(callId), verdict: "ask" });
    call.tool = held(call.tool, call.toolCall);
  }
  for (const call of step.shellActions) call.shell = held(call.shell, call.toolCall);
  for (const call of step.applyPatchActions) call.applyPatch = held(call.applyPatch, call.toolCall);
}

function checked(tool: Tool, verdicts: Verdicts): Tool {
  if (tool.type === "function") {
    const run = ({ toolCall: { callId } }: { toolCall: { callId: string } }): Promise<object> => {
      const { verdict, message } = verdicts.get(callId) ?? unjudged(callId);
      return Promise.resolve({ behavior: verdict === "refuse" ? { type: "rejectContent", message } : { type: "allow" } });
    };
    const inputGuardrails = [{ type: "tool_input", name: "coatcheck", run }, ...(tool.inputGuardrails ?? [])];
    const own = Object.assign(copyOf(tool), { inputGuardrails });
    verdictsOf.set(own, verdicts);
    return own;
  }
  if (isLocal(tool)) return copyOf(tool);
  // A search for tools that runs here can load tools past this check.
  if (["hosted_tool", "shell"].includes(tool.type) && tool.providerData?.execution !== "client") return tool;
  throw new TypeError(`the guard cannot check ${tool.name}, a tool of the type ${tool.type}: make it a function tool`);
}

function settleFunction({ context, tools, verdicts }: Step, call: Item, { handoffs }: ModelRequest): Item {
  const { callId = "", name = "" } = call;
  let verdict = verdicts.get(callId) ?? unjudged(callId);
  if (verdict.verdict !== "allow") {
    // The SDK has no way to decline a handoff and go on.
    if (handoffs.some(({ toolName }) => toolName === name)) {
      throw new Error(`the guard stopped the handoff ${name}. ${verdict.message ?? ""}`);
    }
    // The name may have a namespace in front.
    const named = tools.filter((tool) => tool.type === "function" && name.endsWith(tool.name));
    if (named.some((tool) => hasStandingYes(context, tool.name))) verdict = withoutAsking(verdict);
    verdicts.set(callId, verdict);
    // With a policy, the SDK would ask the user about a call that is not even JSON.
    if (isJson(call.arguments)) for (const tool of named) setApproval(tool, callId, verdict.verdict === "ask");
  }
  return { ...call, arguments: argumentsOf(verdict, call.arguments ?? "") };
}

/** These have no guardrails. A refusal is filed as a rejection, which "always approve" does not beat. */
function settleOther({ agent, context, tools, verdicts }: Step, item: Item): Item {
  const data = item.providerData;
  const hosted = isApprovalRequest(item);
  const tool = tools.find((each) =>
    hosted ? each.providerData?.server_label === data?.server_label : isLocal(each) && `${each.type}_call` === item.type,
  );
  if (tool === undefined && !hosted) return item;
  const [id = "", name = ""] = hosted ? [data?.id ?? item.id, data?.name] : [item.callId, tool?.name];
  let verdict: JudgedCall = verdicts.get(id) ?? unjudged(id);
  if (verdict.verdict !== "refuse") {
    verdict = withoutChanging(verdict, hosted ? JSON.parse(data?.arguments || "{}") : (item.action ?? item.operation));
  }
  // The answer would come from a function, or from a yes to another call.
  if ((tool?.onApproval ?? tool?.providerData?.on_approval) || hasStandingYes(context, name)) verdict = withoutAsking(verdict);
  if (verdict.verdict !== "allow" && tool !== undefined && !hosted) setApproval(tool, id, true);
  if (verdict.verdict === "refuse") {
    const rawItem = hosted ? { ...item, id, name, status: "in_progress" } : item;
    context.rejectTool({ rawItem, agent, name, toolName: name }, { message: verdict.message ?? "" });
  }
  return item;
}

/** Only where it must, since the SDK is stricter with the arguments of a tool that has a policy. */
function setApproval(tool: Tool, callId: string, needed: boolean): Tool {
  const policy = tool.needsApproval;
  tool.needsApproval = async (context, input, id) => (id === callId ? needed : ((await policy?.(context, input, id)) ?? false));
  return tool;
}

/** With its hidden properties, where the SDK keeps a namespace. */
function copyOf(tool: Tool): Tool {
  return Object.defineProperties({}, Object.getOwnPropertyDescriptors(tool)) as Tool;
}

function isLocal({ type, environment }: Tool): boolean {
  return type === "apply_patch" || (type === "shell" && (environment?.type ?? "local") === "local");
}

function isJson(text = ""): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function idsOf(context: Context, answer: "approved" | "rejected"): string[] {
  return Object.values(context.toJSON().approvals).flatMap(({ [answer]: ids }) => (Array.isArray(ids) ? ids : []));
}

function hasStandingYes(context: Context, name: string): boolean {
  return Object.entries(context.toJSON().approvals).some(([key, { approved }]) => approved === true && key.includes(name));
}
