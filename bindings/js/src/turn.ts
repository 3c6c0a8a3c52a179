import { nextTask } from "#platform";
import { answerIn, wholeAnswer } from "./answers.ts";
import type { Handle } from "./core.ts";
import type { Reply, Request } from "./requests.ts";
import type { AuditLine, Awaitable, CallOptions, Card, CardAnswer, JsonObject, Result, TurnEvent } from "./types.ts";

/** Tools that answer at once never leave the microtask queue, so a turn lets other tasks in this often. */
const SLICE_MS = 10;

interface Step {
  accepted: boolean;
  events: JsonObject[];
  closed: number[];
  opened: (Request & { number: number })[];
}

/** The parts of the app that a turn talks to. */
export interface Host {
  /** Never rejects: a failure is a reply. */
  serve(request: Exclude<Request, { kind: "done" | "card" }>, body: string, options: CallOptions): Promise<Reply>;
  onCard?: ((card: Card, options: CallOptions) => Awaitable<CardAnswer>) | undefined;
  onEvent?: ((event: TurnEvent) => unknown) | undefined;
  onAudit?: ((line: AuditLine) => unknown) | undefined;
}

interface OpenRequest {
  request: Exclude<Request, { kind: "done" }> & { number: number };
  body: string;
}

/**
 * One running turn: it serves the core's requests, side by side where the core opens several, until the result.
 * A note, a stop or an answer can come at any moment, also from inside a callback, and close requests. The work
 * on a closed request is aborted and left behind.
 */
export class Turn {
  #handle: Handle | undefined;
  /** The notes and the stop that came while the store was being opened. */
  readonly #early: (() => unknown)[] = [];
  readonly #events: JsonObject[] = [];
  readonly #waiting = new Map<number, OpenRequest>();
  readonly #served = new Map<number, AbortController>();
  #result: Result | undefined;
  #wake: (() => void) | undefined;
  /** The first error of a callback or of the core. It takes the place of the result. */
  #fault: { error: unknown } | undefined;
  #broken = false;

  /** Throws if the core refuses the turn. */
  start(handle: Handle, method: "begin" | "resume", fields: object, body: string): void {
    this.#handle = handle;
    this.#send(method, fields, body);
    for (const act of this.#early) act();
  }

  note(text: string): boolean {
    if (this.#handle) return this.#send("note", { note: text });
    this.#early.push(() => this.#sendOrBreak("note", { note: text }));
    return true;
  }

  answer(card: string, answer: CardAnswer): boolean {
    return this.#send("answer", { card, answer: wholeAnswer(answer) });
  }

  stop(): void {
    if (this.#handle) this.#sendOrBreak("stop");
    else this.#early.push(this.stop.bind(this));
  }

  async finish(host: Host): Promise<Result> {
    let sliceEnd = performance.now() + SLICE_MS;
    for (;;) {
      if (performance.now() > sliceEnd) {
        await nextTask();
        sliceEnd = performance.now() + SLICE_MS;
      }
      if (this.#broken) break;
      const [next] = this.#waiting.values();
      if (this.#events.length > 0) {
        // First, so that no call starts before its decision is in the audit log.
        await this.#report(host, this.#events.splice(0));
      } else if (next) {
        void this.#serve(host, next);
      } else if (!this.#result) {
        await new Promise<void>((resolve) => (this.#wake = resolve));
      } else if (this.#fault) {
        break;
      } else {
        return this.#result;
      }
    }
    throw this.#fault?.error;
  }

  /** Calls the core, and returns whether it took the call. */
  #send(method: string, fields?: object, body?: string): boolean {
    if (!this.#handle || this.#result || this.#broken) return false;
    const frame = this.#handle.call(method, fields, body);
    const { accepted, events, closed, opened } = frame.head as Step;
    for (const event of events) this.#events.push(event);
    for (const request of opened) {
      if (request.kind === "done") this.#result = request.result;
      else this.#waiting.set(request.number, { request, body: frame.body });
    }
    this.#close(closed);
    return accepted;
  }

  #close(numbers: number[]): void {
    const controllers = numbers.map((number) => this.#served.get(number));
    for (const number of numbers) {
      this.#waiting.delete(number);
      this.#served.delete(number);
    }
    this.#wake?.();
    for (const controller of controllers) controller?.abort(); // Last, since a listener may call back.
  }

  async #report(host: Host, events: JsonObject[]): Promise<void> {
    for (const event of events) {
      try {
        const { event: kind, ...line } = event;
        if (kind !== "decision") await host.onEvent?.(event as unknown as TurnEvent);
        else await host.onAudit?.({ time: new Date().toISOString(), ...line } as AuditLine);
      } catch (error) {
        this.#fail(error);
      }
    }
  }

  async #serve(host: Host, { request, body }: OpenRequest): Promise<void> {
    const { number } = request;
    const controller = new AbortController();
    const options = { signal: controller.signal };
    this.#waiting.delete(number);
    this.#served.set(number, controller);
    // Once it is served, it leaves `#served` before the core closes it, so that its signal is not aborted.
    try {
      if (request.kind === "card") {
        const { id } = request.card;
        const answer = answerIn(await host.onCard?.(request.card, options));
        if (this.#served.delete(number)) this.answer(id, answer);
      } else {
        const { body: text, ...fields } = await host.serve(request, body, options);
        if (this.#served.delete(number)) this.#sendOrBreak("reply", { number, ...fields }, text);
      }
    } catch (error) {
      if (!controller.signal.aborted) this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    this.#fault ??= { error };
    this.stop();
  }

  #sendOrBreak(method: string, fields?: object, body?: string): boolean {
    try {
      return this.#send(method, fields, body);
    } catch (error) {
      this.#fault ??= { error };
      this.#broken = true;
      this.#close([...this.#served.keys()]);
      return false;
    }
  }
}
