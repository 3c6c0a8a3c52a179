import { nextTask } from "#platform";
import type { Handle } from "./core.ts";
import type { Reply, Request } from "./requests.ts";
import type { AuditLine, Awaitable, CallOptions, Card, JsonObject, Result, TurnEvent } from "./types.ts";

/** Tools that answer at once never leave the microtask queue, so a turn lets other tasks in this often. */
const SLICE_MS = 10;

interface Step {
  accepted: boolean;
  events: JsonObject[];
  number?: number;
  request?: Request;
}

/** The parts of the app that a turn talks to. */
export interface Host {
  /** Never rejects: a failure is a reply. */
  serve(request: Exclude<Request, { kind: "done" | "card" }>, body: string, options: CallOptions): Promise<Reply>;
  onCard?: ((card: Card, options: CallOptions) => Awaitable<boolean>) | undefined;
  onEvent?: ((event: TurnEvent) => unknown) | undefined;
  onAudit?: ((line: AuditLine) => unknown) | undefined;
}

interface OpenRequest {
  number: number;
  request: Request;
  body: string;
  /** Set once it is being served. */
  controller?: AbortController;
}

/**
 * One running turn: it serves the core's requests, one at a time, until the result. A note or a stop can
 * come at any moment, also from inside a callback, and replace the open request. The work on a replaced
 * request is aborted and left behind; the core ignores its reply.
 */
export class Turn {
  readonly #handle: Handle;
  readonly #host: Host;
  readonly #events: JsonObject[] = [];
  #open: OpenRequest | undefined;
  #wake: (() => void) | undefined;
  /** The first error of a callback or of the core. It takes the place of the result. */
  #fault: { error: unknown } | undefined;
  #broken = false;

  constructor(handle: Handle, host: Host) {
    this.#handle = handle;
    this.#host = host;
  }

  /** Calls the core, and returns whether it took the call. */
  send(method: string, fields?: object, body?: string): boolean {
    const frame = this.#handle.call(method, fields, body);
    const { accepted, events, number, request } = frame.head as Step;
    for (const event of events) this.#events.push(event);
    const replaced = request && this.#open;
    if (request && number !== undefined) this.#open = { number, request, body: frame.body };
    this.#wake?.();
    replaced?.controller?.abort();
    return accepted;
  }

  stop(): void {
    if (this.#open?.request.kind !== "done") this.#sendOrBreak("stop");
  }

  async finish(): Promise<Result> {
    let sliceEnd = performance.now() + SLICE_MS;
    while (!this.#broken) {
      const open = this.#open;
      if (performance.now() > sliceEnd) {
        await nextTask();
        sliceEnd = performance.now() + SLICE_MS;
      } else if (this.#events.length > 0) {
        await this.#report(this.#events.splice(0));
      } else if (!open || open.controller) {
        await new Promise<void>((resolve) => (this.#wake = resolve));
      } else if (open.request.kind !== "done") {
        open.controller = new AbortController();
        void this.#serve(open, open.request, { signal: open.controller.signal });
      } else if (this.#fault) {
        break;
      } else {
        return open.request.result;
      }
    }
    throw this.#fault?.error;
  }

  async #report(events: JsonObject[]): Promise<void> {
    for (const event of events) {
      try {
        const { event: kind, ...line } = event;
        if (kind !== "decision") await this.#host.onEvent?.(event as unknown as TurnEvent);
        else await this.#host.onAudit?.({ time: new Date().toISOString(), ...line } as AuditLine);
      } catch (error) {
        this.#fail(error);
      }
    }
  }

  async #serve(open: OpenRequest, request: Exclude<Request, { kind: "done" }>, options: CallOptions): Promise<void> {
    if (request.kind !== "card") {
      const { form, body } = await this.#host.serve(request, open.body, options);
      this.#settle(open, "reply", { number: open.number, form }, body);
      return;
    }
    const { id } = request.card;
    try {
      const answer: unknown = await this.#host.onCard?.(request.card, options);
      this.#settle(open, "answer", { card: id, approve: answer === true });
    } catch (error) {
      if (this.#open === open) this.#fail(error);
    }
  }

  #settle(open: OpenRequest, method: string, fields: object, body?: string): void {
    if (this.#open !== open || this.#broken) return;
    this.#open = undefined; // It was served, so its signal is not aborted.
    this.#sendOrBreak(method, fields, body);
  }

  #fail(error: unknown): void {
    this.#fault ??= { error };
    this.stop();
  }

  #sendOrBreak(method: string, fields?: object, body?: string): void {
    try {
      this.send(method, fields, body);
    } catch (error) {
      this.#fault ??= { error };
      this.#broken = true;
      this.#open?.controller?.abort();
      this.#wake?.();
    }
  }
}
