// A scripted agent for the OpenAI Agents SDK.

import { newId, web } from "./frameworks.mjs";
import { Agent, setTraceProcessors, setTracingDisabled, tool } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { z } from "zod";

setTracingDisabled(true);
setTraceProcessors([]);

export const calls = (name, input = {}, more = {}) => [functionCall(name, input, { callId: newId(), ...more })];
export const fetches = (...urls) => urls.flatMap((url) => calls("fetch", { url }));
export const scripted = (...replies) => new ScriptedModel([...replies, [assistantMessage("Done")]]);

export function setting() {
  const { fetched, execute } = web();
  const fetchTool = (options) => tool({ name: "fetch", description: "", parameters: z.object({ url: z.string() }), execute, ...options });
  const agentOf = (replies, { tools = [], needsApproval = false, ...options } = {}) =>
    new Agent({ name: "assistant", model: scripted(...replies), tools: [fetchTool({ needsApproval }), ...tools], ...options });
  return { fetched, fetchTool, agentOf };
}
