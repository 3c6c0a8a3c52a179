// Translates the AI SDK's messages for the guard: those that the app holds, and those that the model gets.

import { functionCall, hostedCall, hostedResult } from "./verdicts.ts";

/** The fields that the adapter reads, of all kinds of part. */
export interface Part {
  type: string;
  text?: string;
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  providerExecuted?: boolean;
  output?: { type: string; value?: unknown; reason?: string };
  result?: unknown;
  approvalId?: string;
  approved?: boolean;
  reason?: string;
}

export interface Message {
  role: string;
  content: string | readonly Part[];
}

const OWN_PARTS = ["reasoning", "tool-approval-request", "tool-approval-response"];

export function partsOf({ content }: Message): readonly Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function translate(messages: readonly Message[]): object[] {
  return messages.flatMap((message) => {
    const { role } = message;
    if (role === "assistant" || role === "tool") return partsOf(message).flatMap((part) => translatePart(role, part));
    return [{ role, content: partsOf(message).map(({ type, text }) => ({ type, text })) }];
  });
}

function translatePart(role: string, part: Part): object[] {
  const { type, toolCallId = "", toolName = "", output } = part;
  if (type === "text") return [{ role, content: part.text }];
  if (type === "source") return [{ role, content: "", annotations: [part] }];
  if (type === "tool-call") {
    return [part.providerExecuted ? hostedCall(part.input) : functionCall(toolCallId, toolName, part.input)];
  }
  if (type !== "tool-result") return OWN_PARTS.includes(type) ? [] : [hostedResult()];
  const content = output === undefined ? part.result : contentOf(output);
  if (role === "assistant") return [hostedResult(toolName, content)];
  const failed = !["text", "json", "content"].includes(output?.type ?? "");
  return [{ role, tool_call_id: toolCallId, content, is_error: failed }];
}

/** Less the bytes of files. */
function contentOf({ type, value, reason }: NonNullable<Part["output"]>): unknown {
  return type === "content" ? (value as Part[]).map(({ text }) => text ?? "") : (value ?? reason ?? "");
}
