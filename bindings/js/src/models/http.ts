// One JSON request to a model server, with retries.

import { checkOptions, CoatcheckError, messageOf } from "../errors.ts";

export interface ServerOptions {
  model: string;
  /** Defaults to the provider's own. */
  baseUrl?: string;
  apiKey?: string | undefined;
  /** The most tokens in a reply. A reply that is cut off is an error. */
  maxTokens?: number;
  /** For one request. Defaults to ten minutes. */
  timeoutMs?: number;
  headers?: Readonly<Record<string, string>>;
  /** More fields for each request, such as `temperature`. */
  extra?: Readonly<Record<string, unknown>>;
  fetch?: typeof fetch;
}

const MAX_RETRIES = 3;
const MAX_WAIT_SECONDS = 60;
const MAX_QUOTED = 500;

export function checkServer(owner: string, options: ServerOptions): void {
  checkOptions(owner, options, {
    model: "string",
    baseUrl: "string",
    apiKey: "string",
    maxTokens: "number",
    timeoutMs: "number",
    headers: "object",
    extra: "object",
    fetch: "function",
  });
  if (!options.model) throw new CoatcheckError(`${owner} needs the name of a model, as "model"`);
  if (options.baseUrl !== undefined && !/^https?:\/\//i.test(options.baseUrl)) {
    throw new CoatcheckError(`"baseUrl" of ${owner} must start with http:// or https://`);
  }
}

/** The server answered, and did not take the request. */
export class Rejection extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

function sleep(seconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, seconds * 1000);
    signal.addEventListener("abort", wake);
  });
}

/** Whether the same request may succeed later. A 429 can also say that the money has run out. */
function mayPass({ status, headers }: Response, body: string): boolean {
  const said = headers.get("x-should-retry");
  if (said === "true" || said === "false") return said === "true";
  if (status === 429) return !body.includes('"insufficient_quota"');
  return status === 408 || status === 409 || status >= 500;
}

/** Retry-After is a number of seconds or a date. */
function secondsToWait(retryAfter: string | null, retries: number): number {
  const asked = /^[\d.]+$/.test(retryAfter ?? "") ? Number(retryAfter) : (Date.parse(retryAfter ?? "") - Date.now()) / 1000;
  return Number.isNaN(asked) ? 2 ** retries / 2 : Math.max(asked, 0);
}

export class Endpoint {
  readonly #url: URL;
  readonly #headers: Record<string, string>;
  readonly #options: ServerOptions;

  constructor(baseUrl: string, path: string, headers: Record<string, string>, options: ServerOptions) {
    this.#url = new URL(baseUrl);
    this.#url.pathname = this.#url.pathname.replace(/\/$/, "") + path;
    this.#headers = { "content-type": "application/json", ...headers, ...options.headers };
    this.#options = options;
  }

  /** Returns the parsed reply. No error holds the key. */
  async post(fields: object, signal: AbortSignal): Promise<unknown> {
    const body = JSON.stringify({ model: this.#options.model, ...fields, ...this.#options.extra });
    const { host } = this.#url;
    for (let retries = 0; ; retries++) {
      const { response, text } = await this.#send(body, signal);
      const { status } = response;
      if (response.ok) return this.#parse(text);
      const complaint = `${host} answered HTTP ${String(status)}`;
      if (!mayPass(response, text) || retries === MAX_RETRIES) {
        throw new Rejection(status, `${complaint}: ${this.#quote(text)}`);
      }
      const wait = secondsToWait(response.headers.get("retry-after"), retries);
      if (wait > MAX_WAIT_SECONDS) throw new Error(`${complaint} and asks for a wait of ${wait.toFixed(0)} s, which is too long`);
      await sleep(wait, signal);
    }
  }

  async #send(body: string, stopped: AbortSignal): Promise<{ response: Response; text: string }> {
    const { fetch: send = fetch, timeoutMs = 600_000 } = this.#options;
    const signal = AbortSignal.any([stopped, AbortSignal.timeout(timeoutMs)]);
    try {
      // A redirect would carry the key and the documents to a server that the app did not name.
      const response = await send(this.#url, { method: "POST", headers: this.#headers, body, signal, redirect: "error" });
      return { response, text: await response.text() };
    } catch (error) {
      const cause = error instanceof Error && error.cause ? error.cause : error;
      // eslint-disable-next-line preserve-caught-error -- The cause may quote a header, and so the key.
      throw new Error(`no reply from ${this.#url.host}: ${this.#quote(messageOf(cause))}`);
    }
  }

  #parse(text: string): unknown {
    try {
      return JSON.parse(text);
    } catch {
      throw new Error(`the reply from ${this.#url.host} is not JSON: ${this.#quote(text)}`);
    }
  }

  #quote(text: string): string {
    const key = this.#options.apiKey?.trim();
    return (key ? text.replaceAll(key, "[key]") : text).slice(0, MAX_QUOTED).replace(/\s+/g, " ");
  }
}

/** The text parts of a message's content. Thinking and every other kind of part are skipped. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (!Array.isArray(content)) throw new Error("the model's reply has no text");
  const parts = content as ({ type?: string; text?: string } | null)[];
  return parts.map((part) => (part?.type === "text" ? (part.text ?? "") : "")).join("");
}

export function cutOff(): Error {
  return new Error("the model's reply was cut off at its token limit: raise maxTokens");
}
