// The ready-made models and their options.

import { loadedCore } from "../core.ts";
import { checkOptions, CoatcheckError } from "../errors.ts";
import type { CallOptions } from "../types.ts";
import { Client } from "./client.ts";
import type { Prompt, TokenUsage } from "./types.ts";

export interface ServerOptions {
  model: string;
  /** Defaults to the provider's own. */
  baseUrl?: string;
  apiKey?: string | undefined;
  /** The most tokens in a reply. A reply that is cut off is an error. */
  maxTokens?: number;
  /** For one request. Defaults to ten minutes. */
  timeoutMs?: number;
  /** The longest wait before a retry. Defaults to a minute. */
  maxWaitMs?: number;
  /** How many requests may be open at once, with those of other models on the same server and key. Defaults to 8. */
  concurrency?: number;
  headers?: Readonly<Record<string, string>>;
  /** More fields for each request, such as `temperature`. */
  extra?: Readonly<Record<string, unknown>>;
  fetch?: typeof fetch;
}

export interface ServerModel {
  (prompt: Prompt, options: CallOptions): Promise<{ text: string; usage: TokenUsage }>;
  concurrency: number;
}

/** The most that a timer takes. */
const LARGEST = 2 ** 31 - 1;

function check(api: string, options: ServerOptions): void {
  checkOptions(api, options, {
    model: "string",
    baseUrl: "string",
    apiKey: "string",
    maxTokens: "number",
    timeoutMs: "number",
    maxWaitMs: "number",
    concurrency: "number",
    headers: "object",
    extra: "object",
    fetch: "function",
  });
  if (!options.model) throw new CoatcheckError(`${api} needs the name of a model, as "model"`);
  if (options.baseUrl !== undefined && !(/^https?:\/\//i.test(options.baseUrl) && URL.canParse(options.baseUrl))) {
    throw new CoatcheckError(`"baseUrl" of ${api} must start with http:// or https://, and be a URL`);
  }
  for (const name of ["maxTokens", "timeoutMs", "maxWaitMs", "concurrency"] as const) {
    const value = options[name] ?? 1;
    if (!Number.isInteger(value) || value < 1 || value > LARGEST) {
      throw new CoatcheckError(`"${name}" of ${api} must be a whole number from 1 to ${String(LARGEST)}`);
    }
  }
}

function modelOn(api: string, options: ServerOptions, own: { baseUrl: string; maxTokens: number; headers: object }): ServerModel {
  check(api, options);
  const { model, timeoutMs = 600_000, maxWaitMs = 60_000, concurrency = 8, extra = {} } = options;
  const settings = {
    ...{ api, model, timeoutMs, maxWaitMs, concurrency, extra },
    baseUrl: options.baseUrl ?? own.baseUrl,
    key: options.apiKey?.trim(),
    maxTokens: options.maxTokens ?? own.maxTokens,
    headers: options.headers ?? {},
  };
  const transport = { fetch: options.fetch, timeoutMs, headers: own.headers };
  let client: Client | undefined;
  const ask = async (prompt: Prompt, { signal }: CallOptions) => {
    const core = await loadedCore();
    client ??= new Client(core, settings, transport);
    return client.ask(prompt, signal);
  };
  return Object.assign(ask, { concurrency });
}

/** A model on any server with OpenAI's Chat Completions API. */
export function openai(options: ServerOptions): ServerModel {
  return modelOn("openai", options, { baseUrl: "https://api.openai.com/v1", maxTokens: 0, headers: {} });
}

/** A model on a server with Anthropic's Messages API. `baseUrl` may end in /v1 or not. */
export function anthropic(options: ServerOptions): ServerModel {
  const headers = { "anthropic-dangerous-direct-browser-access": "true" }; // Without it, a page's request is refused.
  return modelOn("anthropic", options, { baseUrl: "https://api.anthropic.com", maxTokens: 8192, headers });
}
