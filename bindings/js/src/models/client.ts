// Carries a model's questions between the core (native/models.cpp), which decides everything, and `fetch`.

import { Handle, type loadedCore } from "../core.ts";
import { CoatcheckError, messageOf, PromptTooLong } from "../errors.ts";
import { post, type Reply } from "./http.ts";
import type { Prompt, TokenUsage } from "./types.ts";

interface Transport {
  fetch: typeof fetch | undefined;
  timeoutMs: number;
  headers: object;
}

interface Endpoint {
  url: string;
  headers: Record<string, string>;
  largest: number;
  tooLarge: string;
  timedOut: string;
}

type Outcome = { kind: "reply"; usage: TokenUsage } | { kind: "again"; wait: number } | { kind: "too long" };

let lastTicket = 0;
/** What wakes each question that waits for its turn, by its ticket. */
const sleepers = new Map<number, () => void>();

const now = (): number => Math.floor(performance.now());

/** Resolves after `ms`, or with no time when the ticket is woken, or at a stop. */
function sleep(ticket: number, ms: number | undefined, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      sleepers.delete(ticket);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = ms === undefined ? undefined : setTimeout(wake, ms);
    if (ms === undefined) sleepers.set(ticket, wake);
    signal.addEventListener("abort", wake);
    if (signal.aborted) wake();
  });
}

export class Client {
  readonly #handle: Handle;
  readonly #endpoint: Endpoint;
  readonly #transport: Transport;

  constructor(core: Awaited<ReturnType<typeof loadedCore>>, settings: object, transport: Transport) {
    this.#handle = new Handle(core, "model", settings);
    this.#endpoint = this.#handle.call("endpoint").head as Endpoint;
    this.#transport = transport;
  }

  async ask(prompt: Prompt, signal: AbortSignal): Promise<{ text: string; usage: TokenUsage }> {
    const ticket = ++lastTicket;
    this.#handle.call("ask", { ticket }, JSON.stringify(prompt));
    try {
      for (;;) {
        signal.throwIfAborted();
        const turn = this.#move("enter", ticket);
        if (turn !== 0) {
          await sleep(ticket, turn, signal);
          continue;
        }
        const { text, ...response } = await this.#post(this.#handle.call("body", { ticket }).body, signal);
        const { head, body } = this.#handle.call("take", { ticket, now: now(), ...response }, text);
        const outcome = head as Outcome;
        if (outcome.kind === "reply") return { text: body, usage: outcome.usage };
        if (outcome.kind === "too long") throw new PromptTooLong(body);
        this.#move("leave", ticket);
        if (outcome.wait > 0) await sleep(ticket, outcome.wait, signal);
      }
    } finally {
      this.#move("end", ticket);
    }
  }

  /** Moves a question in the server's queue and wakes the next one. Returns the wait of an "enter". */
  #move(method: "enter" | "leave" | "end", ticket: number): number | undefined {
    const { wait, next } = this.#handle.call(method, { ticket, now: now() }).head as { wait?: number; next?: number };
    if (next !== undefined) sleepers.get(next)?.();
    return wait;
  }

  async #post(body: string, stopped: AbortSignal): Promise<Reply> {
    const { url, largest, tooLarge, timedOut } = this.#endpoint;
    const headers = { ...this.#transport.headers, ...this.#endpoint.headers };
    const timeout = AbortSignal.timeout(this.#transport.timeoutMs);
    const signal = AbortSignal.any([stopped, timeout]);
    let reply: Reply | undefined;
    try {
      reply = await post(url, { headers, body, signal }, largest, this.#transport.fetch);
    } catch (error) {
      stopped.throwIfAborted();
      // The error is not passed on as the cause: it may quote a header, and so the key.
      const cause = messageOf(error instanceof Error && error.cause ? error.cause : error);
      const line = `no reply from ${new URL(url).host}: ${cause}`;
      throw new CoatcheckError(timeout.aborted ? timedOut : this.#handle.call("describe", {}, line).body);
    }
    if (!reply) throw new CoatcheckError(tooLarge);
    return reply;
  }
}
