// A scripted model and a tool for the AI SDK.

import { newId, web } from "./frameworks.mjs";
import { isStepCount, tool } from "ai";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";
import { z } from "zod";

export const call = (toolName, input, more) => ({ type: "tool-call", toolCallId: newId(), toolName, input: JSON.stringify(input), ...more });
export const fetches = (...urls) => urls.map((url) => call("fetch", { url }));

export function scripted(...replies) {
  const next = (request) => {
    model.seen = request.prompt;
    const content = replies.shift() ?? [{ type: "text", text: "Done" }];
    const finishReason = { unified: content.some(({ type }) => type === "tool-call") ? "tool-calls" : "stop" };
    return { content, finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
  };
  const pieces = (part) =>
    part.type === "text" ? ["text-start", "text-delta", "text-end"].map((type) => ({ type, id: "1", delta: part.text })) : [part];
  const model = new MockLanguageModelV4({
    doGenerate: async (request) => next(request),
    doStream: async (request) => {
      const { content, ...end } = next(request);
      return { stream: convertArrayToReadableStream([...content.flatMap(pieces), { type: "finish", ...end }]) };
    },
  });
  return model;
}

export function setting(replies, toolOptions) {
  const { fetched, execute } = web();
  const tools = { fetch: tool({ inputSchema: z.object({ url: z.string() }), execute, ...toolOptions }) };
  return { fetched, model: scripted(...replies), tools, stopWhen: isStepCount(9), telemetry: { isEnabled: false } };
}
