// A sandbox thread. The guest and the realms are separate instances, each with a memory of its own.

import { messageOf } from "../errors.ts";
import type { Assets, FromThread, Lease, Role, ToThread } from "../messages.ts";
import { LimitReached } from "./engine.ts";
import { Guest } from "./guest.ts";
import { Realms } from "./realms.ts";

function limitOf(error: unknown): string | undefined {
  if (error instanceof LimitReached) return error.limit;
  // The thread's own stack ran out. Firefox has a type of its own for that.
  return /call stack|too much recursion|stack overflow/i.test(messageOf(error)) ? "depth" : undefined;
}

class Workers {
  readonly #assets: Assets;
  #timeZone = "UTC";
  #guest: Guest | undefined;
  /** Started ahead of need, and told nothing yet. */
  #spare: Promise<Guest> | undefined;
  #realms: Realms | undefined;

  constructor(assets: Assets) {
    this.#assets = assets;
  }

  async reply(role: Role, message: string, lease: Lease | undefined): Promise<string> {
    if (lease) this.#take(lease);
    try {
      if (role === "guest") return (this.#guest ??= await this.#newGuest()).reply(message);
      return await (this.#realms ??= new Realms(this.#assets, this.#timeZone)).reply(message);
    } catch (error) {
      if (role === "guest") this.#guest = undefined;
      else this.#realms = undefined;
      const limit = limitOf(error);
      if (limit === undefined) throw error;
      return JSON.stringify({ limit });
    }
  }

  prepare(): void {
    this.#realms?.prepare();
  }

  dropGuest(): void {
    this.#guest = undefined;
    this.#spare ??= Guest.start(this.#assets);
    this.#spare.catch(() => undefined); // The request that takes it gets the error.
  }

  #newGuest(): Promise<Guest> {
    const guest = this.#spare ?? Guest.start(this.#assets);
    this.#spare = undefined;
    return guest;
  }

  #take({ renew, timeZone }: Lease): void {
    this.#timeZone = timeZone;
    if (renew || this.#guest?.bloated) this.#guest = undefined;
    if (renew) this.#realms = undefined;
  }
}

/** Returns the listener for the thread's messages. */
export function serve(post: (message: FromThread) => void): (message: ToThread) => void {
  let workers: Workers | undefined;
  return (message) => {
    if (message === "drop") {
      workers?.dropGuest();
    } else if (Array.isArray(message)) {
      workers?.reply(...message).then(
        (reply) => {
          post(reply);
          workers?.prepare();
        },
        (error: unknown) => {
          post({ error: messageOf(error) });
        },
      );
    } else {
      workers = new Workers(message);
      post("ready");
    }
  };
}
