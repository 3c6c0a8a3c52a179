// The one instance of core.wasm, and handles to the objects in it (native/calls.hpp).

import loadCore from "#generated/core";
import { compileCore } from "./assets.ts";
import { CoatcheckError, messageOf } from "./errors.ts";
import { type Exchange, openExchange } from "./exchange.ts";

export interface Frame {
  head: unknown;
  body: string;
}

let shared: Promise<Instance> | undefined;

class Instance {
  #exchange: Exchange | undefined;
  #lastId = 0;

  constructor(exchange: Exchange) {
    this.#exchange = exchange;
  }

  nextId(): number {
    return ++this.#lastId;
  }

  send(head: object, body: string): Frame {
    if (!this.#exchange) throw new CoatcheckError("the core has crashed: create this object again");
    const request = `${JSON.stringify(head)}\n${body}`;
    let reply: string;
    try {
      reply = this.#exchange(request);
    } catch (error) {
      if (error instanceof CoatcheckError) throw error;
      // After a trap nothing in its memory can be relied on, so it decides nothing more.
      this.#exchange = undefined;
      shared = undefined;
      throw new CoatcheckError(`the core has crashed: ${messageOf(error)}`, { cause: error });
    }
    const end = reply.indexOf("\n");
    return { head: JSON.parse(reply.slice(0, end)), body: reply.slice(end + 1) };
  }

  free(id: number): void {
    if (this.#exchange) this.send({ method: "close", id }, "");
  }
}

/** Starts to load the core, unless that has begun. After a failure, the next call tries again. */
export function loadedCore(): Promise<Instance> {
  return (shared ??= compileCore()
    .then(async (module) => new Instance(await openExchange(loadCore, module)))
    .catch((error: unknown) => {
      shared = undefined;
      throw new CoatcheckError(`core.wasm did not load: ${messageOf(error)}`, { cause: error });
    }));
}

const abandoned = new FinalizationRegistry<{ instance: Instance; id: number }>(({ instance, id }) => {
  instance.free(id);
});

/** A conversation or a guard inside the core. It is freed by `close`, or else when it is collected. */
export class Handle {
  readonly #instance: Instance;
  readonly #kind: string;
  readonly #id: number;
  #closed = false;

  constructor(instance: Instance, kind: "conversation" | "guard" | "model", setup: object, body = "") {
    this.#instance = instance;
    this.#kind = kind;
    this.#id = instance.nextId();
    this.call(kind, setup, body);
    abandoned.register(this, { instance, id: this.#id }, this);
  }

  call(method: string, fields: object = {}, body = ""): Frame {
    if (this.#closed) throw new CoatcheckError(`this ${this.#kind} is closed`);
    return this.#instance.send({ method, id: this.#id, ...fields }, body);
  }

  close(): void {
    this.#closed = true;
    if (abandoned.unregister(this)) this.#instance.free(this.#id);
  }
}
