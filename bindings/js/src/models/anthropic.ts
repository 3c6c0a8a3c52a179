import type { Model } from "../types.ts";
import { checkServer, cutOff, Endpoint, type ServerOptions, textOf } from "./http.ts";

/** A model on a server with Anthropic's messages API. `baseUrl` may end in /v1 or not. */
export function anthropic(options: ServerOptions): Model {
  checkServer("anthropic", options);
  const { baseUrl = "https://api.anthropic.com", apiKey, maxTokens = 8192 } = options;
  const headers = {
    "anthropic-version": "2023-06-01",
    "anthropic-dangerous-direct-browser-access": "true", // Without it, the server refuses a page's request.
    ...(apiKey && { "x-api-key": apiKey }),
  };
  const endpoint = new Endpoint(baseUrl.replace(/\/v1\/?$/, ""), "/v1/messages", headers, options);

  return async ({ system, messages }, { signal }) => {
    const fields = { system, messages, max_tokens: maxTokens };
    const reply = (await endpoint.post(fields, signal)) as { stop_reason?: string; content?: unknown } | null;
    if (reply?.stop_reason === "max_tokens" || reply?.stop_reason === "model_context_window_exceeded") throw cutOff();
    if (reply?.stop_reason === "refusal") throw new Error("the model refused");
    if (reply?.stop_reason === "pause_turn") throw new Error("the server ended the reply early");
    return textOf(reply?.content);
  };
}
