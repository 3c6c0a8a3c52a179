// Translates the items of the OpenAI Agents SDK for the guard, which reads those of the Responses API.

import { hostedCall, hostedResult } from "./verdicts.ts";

interface Block {
  type: string;
  text?: string;
  providerData?: { annotations?: unknown };
}

/** The fields that the adapter reads, of all kinds of item. */
export interface Item {
  type?: string;
  id?: string | undefined;
  role?: string;
  content?: string | Block[];
  callId?: string;
  name?: string | undefined;
  namespace?: string;
  arguments?: string;
  action?: unknown;
  operation?: unknown;
  code?: string;
  status?: string;
  output?: unknown;
  providerData?: { type?: string; id?: string; name?: string; server_label?: string; arguments?: string } | undefined;
}

export function isApprovalRequest({ type, name, providerData }: Item): boolean {
  return type === "hosted_tool_call" && [name, providerData?.type].includes("mcp_approval_request");
}

export function translate(item: Item): object[] {
  const { type = "message", callId, name, namespace, status, providerData } = item;
  switch (type) {
    case "message":
      return translateMessage(item);
    case "function_call":
      // A tool that is loaded late has its own name as its namespace.
      return [{ type, call_id: callId, name, arguments: item.arguments, ...(namespace !== name && { namespace }) }];
    case "shell_call":
    case "apply_patch_call":
      return [{ type, call_id: callId, action: item.action, operation: item.operation }];
    case "function_call_result":
    case "shell_call_output":
    case "apply_patch_call_output":
      return [{ type: "function_call_output", call_id: callId, status, output: withoutFiles(item.output) }];
    case "hosted_tool_call":
      if (isApprovalRequest(item)) return [{ id: item.id, ...providerData, type: "mcp_approval_request" }];
      return [{ id: item.id, arguments: item.arguments, output: item.output, type: name, ...providerData }];
    case "program":
      return [hostedCall(item.code)];
    case "reasoning":
      return [];
    default:
      return [hostedResult()];
  }
}

function translateMessage({ role, content = "" }: Item): object[] {
  if (typeof content === "string") return [{ role, content }];
  if (role !== "assistant") return [{ role, content: content.map(({ type, text }) => ({ type, text })) }];
  return content.flatMap(({ type, text, providerData }) => {
    if (type === "output_text") return [{ role, content: text, annotations: providerData?.annotations }];
    return type === "refusal" ? [] : [hostedResult()];
  });
}

function withoutFiles(output: unknown): unknown {
  const blocks = [output ?? ""].flat() as (Partial<Block> | string)[];
  return blocks.filter((block) => typeof block === "string" || !/^(?:input_)?(?:image|file)$/.test(block.type ?? ""));
}
