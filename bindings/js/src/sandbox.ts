// The threads on which plans run. A turn has one to itself, so that ending it hurts no other turn.

import { nextTask, startThread } from "#platform";
import { loadSandboxAssets } from "./assets.ts";
import { messageOf } from "./errors.ts";
import type { Assets, Lease, Port, Role } from "./messages.ts";
import type { Reply } from "./requests.ts";

const MAX_IDLE_THREADS = 4;
/** A thread enforces the time limit itself. It is ended from outside only when it is stuck in a built-in. */
const GRACE_MS = 2000;
const MAX_TIMER_MS = 2 ** 31 - 1;

let assets: Promise<Assets> | undefined;
const idle: Thread[] = [];

class Thread {
  /** The conversation whose data its instances may hold. */
  owner: symbol | undefined;
  /** Null once the thread can take requests. */
  #starting: Promise<Reply> | null;
  #port: Port | undefined;
  #pending: ((reply: Reply) => void) | undefined;

  constructor() {
    this.#starting = new Promise((resolve) => (this.#pending = resolve));
    this.#start().catch((error: unknown) => {
      assets = undefined;
      this.end({ form: "failure", body: `the sandbox did not start: ${messageOf(error)}` });
    });
  }

  get alive(): boolean {
    return this.#port !== undefined;
  }

  async #start(): Promise<void> {
    this.#port = startThread({
      message: (message) => {
        this.#settle(typeof message === "string" ? { form: "text", body: message } : { form: "failure", body: message.error });
      },
      error: (text) => {
        this.end({ form: "failure", body: text });
      },
    });
    // Compiled here while the thread boots, and once for all threads.
    const compiled = await (assets ??= loadSandboxAssets());
    if (!this.alive) return;
    this.#port.post(compiled);
    if ((await this.#starting)?.form !== "text") return;
    this.#starting = null;
    this.#port.unref(); // From here on, the timer of a request keeps the process alive.
  }

  async ask(role: Role, message: string, lease: Lease | undefined, patienceMs: number): Promise<Reply> {
    const started = this.#starting && (await this.#starting);
    if (started && started.form !== "text") return started;
    const port = this.#port;
    if (!port) return { form: "failure", body: "the sandbox has ended" };
    let timer: ReturnType<typeof setTimeout> | undefined;
    const reply = await new Promise<Reply>((resolve) => {
      // If the app has blocked this thread all the while, the reply is waiting behind the timer.
      const giveUp = (): void => {
        if (this.#pending === resolve) this.end({ form: "limit", body: "the sandbox ran past compute_ms" });
      };
      timer = setTimeout(() => void nextTask().then(giveUp), patienceMs);
      this.#pending = resolve;
      port.post([role, message, lease]);
    });
    clearTimeout(timer);
    return reply;
  }

  /** Messages are taken in order, so no later request can reach the old guest. */
  dropGuest(): void {
    if (!this.#starting) this.#port?.post("drop");
  }

  end(reply: Reply = { form: "failure", body: "the sandbox was stopped" }): void {
    this.#port?.terminate();
    this.#port = undefined;
    this.#settle(reply);
  }

  #settle(reply: Reply): void {
    this.#pending?.(reply);
    this.#pending = undefined;
  }
}

/** Starts a thread ahead of need, unless one is idle. */
export function warmUp(): void {
  if (!idle.some((thread) => thread.alive)) idle.splice(0, idle.length, new Thread());
}

function takeThread(owner: symbol): Thread {
  const own = idle.findIndex((thread) => thread.owner === owner);
  const [thread] = idle.splice(own, 1); // Without one of its own, -1 takes the last.
  return thread?.alive ? thread : new Thread();
}

/** One conversation's guest and realms. */
export class Sandbox {
  readonly #owner = Symbol();
  readonly #timeZone: string;
  readonly #patienceMs: number;
  #thread: Thread | undefined;

  constructor(timeZone: string, computeMs: number) {
    this.#timeZone = timeZone;
    this.#patienceMs = Math.min(computeMs + GRACE_MS, MAX_TIMER_MS);
  }

  /** Passes on one message of the worker protocol. Aborting `signal` ends the thread. */
  async ask(role: Role, message: string, signal: AbortSignal): Promise<Reply> {
    let lease: Lease | undefined;
    if (!this.#thread?.alive) {
      this.#thread = takeThread(this.#owner);
      lease = { timeZone: this.#timeZone, renew: (this.#thread.owner ?? this.#owner) !== this.#owner };
      this.#thread.owner = this.#owner;
    }
    const thread = this.#thread;
    signal.onabort = () => {
      thread.end();
    };
    return thread.ask(role, message, lease, this.#patienceMs);
  }

  /** Ends the guest, with all that it has been told. */
  dropGuest(): void {
    (this.#thread ?? idle.find((thread) => thread.owner === this.#owner))?.dropGuest();
  }

  /** Gives the thread back at the end of a turn. */
  release(): void {
    if (this.#thread?.alive && idle.length < MAX_IDLE_THREADS) idle.push(this.#thread);
    else this.#thread?.end();
    this.#thread = undefined;
  }
}
