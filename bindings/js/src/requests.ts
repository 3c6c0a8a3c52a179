// What the core asks of its host (native/conversation.cpp), and how the app's functions serve it.

import { messageOf, PromptTooLong } from "./errors.ts";
import { toJson } from "./json.ts";
import { parseArguments, type Tool } from "./tool.ts";
import type { CallOptions, Card, Json, JournalWrite, JsonObject, Model, ModelReply, ModelRole, Prompt, Result } from "./types.ts";

interface ContractRequest {
  kind: "contract";
  tool: string;
  key: "readers" | "audience" | "carries" | "says";
  arguments: JsonObject;
  result: Json;
}

export type Request =
  | { kind: "done"; result: Result }
  | { kind: "card"; card: Card }
  | { kind: "tool"; tool: string; arguments: JsonObject }
  | ContractRequest
  | { kind: "model"; role: ModelRole; prompt: Prompt }
  | { kind: "journal"; how: JournalWrite }
  | { kind: "guest" | "realm" | "drop" | "save" };

export interface Reply {
  form: "text" | "json" | "model" | "failure" | "limit";
  body: string;
  usage?: ModelReply["usage"];
}

/** The reply to a request that only had to be carried out. */
export const DONE: Reply = { form: "json", body: "null" };

export function failure(thrown: unknown): Reply {
  return { form: "failure", body: messageOf(thrown) };
}

/** Text far past the core's limit on a value is refused here, before it is copied and parsed. */
export function jsonReply(value: unknown, valueBytes: number): Reply {
  let body: string;
  try {
    body = toJson(value ?? null);
  } catch (error) {
    if (error instanceof RangeError) return { form: "limit", body: "the result is too large or too deep" };
    throw error;
  }
  if (body.length > 2 * valueBytes) return { form: "limit", body: "the result is larger than value_bytes" };
  return { form: "json", body };
}

export async function askModel(model: Model | undefined, prompt: Prompt, options: CallOptions): Promise<Reply> {
  if (!model) throw new Error("no model is configured: give the option `planner` or `reader`");
  let reply: unknown;
  try {
    reply = await model(prompt, options);
  } catch (error) {
    if (error instanceof PromptTooLong) return { form: "limit", body: error.message };
    throw error;
  }
  const { text, usage } = (typeof reply === "string" ? { text: reply } : Object(reply)) as Partial<ModelReply>;
  if (typeof text !== "string") throw new TypeError("the model's function must return a string, or { text, usage }");
  const counts = Object.entries(usage ?? {}).filter(([, count]) => Number.isSafeInteger(count));
  return { form: "model", body: text, usage: Object.fromEntries(counts) };
}

export async function callTool(tool: Tool<unknown>, args: JsonObject, options: CallOptions): Promise<unknown> {
  if (!tool.input?.["~standard"]) return tool.call(args, options);
  const parsed = await parseArguments(tool, args);
  options.signal.throwIfAborted(); // A stop can arrive while the schema is at work.
  return tool.call(parsed, options);
}

export async function askContract(tool: Tool<unknown>, request: ContractRequest): Promise<unknown> {
  const args = await parseArguments(tool, request.arguments);
  const { contract } = tool;
  if (request.key === "readers" && typeof contract?.readers === "function") {
    return contract.readers(request.result, args);
  }
  if (request.key === "audience" && typeof contract?.audience === "function") return contract.audience(args);
  if (request.key === "carries" && contract?.carries) return contract.carries(args);
  if (request.key === "says" && typeof contract?.says === "function") return contract.says(args);
  throw new Error(`the contract's "${request.key}" is no longer a function`);
}
