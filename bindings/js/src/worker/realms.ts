// The realm worker's side of docs/protocol.md.

import loadCore from "#generated/core";
import { openExchange } from "../exchange.ts";
import type { Assets } from "../messages.ts";
import { type Budget, Engine } from "./engine.ts";
import { type Image, readImage } from "./image.ts";
import { utcOffset } from "./time_zone.ts";

const MOST_PRELOADS = 4;

export class Realms {
  readonly #assets: Assets;
  readonly #timeZone: string;
  #engine: Engine | undefined;
  /** Realms that have parsed some values and run nothing, by name. The last used comes last. */
  readonly #preloaded = new Map<string, Image>();

  constructor(assets: Assets, timeZone: string) {
    this.#assets = assets;
    this.#timeZone = timeZone;
  }

  async reply(message: string): Promise<string> {
    // The last member, after the inputs, which can be large.
    const { limits } = JSON.parse(`{${message.slice(message.lastIndexOf(`"limits":`))}`) as { limits: Budget };
    const engine = this.#engine ?? (await this.#start());
    this.#engine = engine;
    let request = message;
    if (message.startsWith("{")) {
      engine.reset();
    } else {
      const [name = "", values = "", rest = ""] = message.split("\n");
      if (!this.#preload(engine, name, values, limits)) return `{"lost":true}`;
      request = rest;
    }
    const reply = engine.call("compute", request, limits);
    // Node would run a promise's callbacks later, among the plan's other statements.
    const late = engine.hasPendingJob;
    // Each realm starts in a memory of the first size, or an earlier one's values would move its limit.
    this.#engine = late || engine.grown ? undefined : engine;
    return late ? `{"unsupported":"other"}` : reply;
  }

  /** Makes the next realm ahead of need. */
  prepare(): void {
    this.#engine?.reset();
  }

  /** Returns false if `values` is empty and the worker does not have them. */
  #preload(engine: Engine, name: string, values: string, limits: Budget): boolean {
    let image = this.#preloaded.get(name);
    if (!image && !values) return false;
    engine.reset(image);
    if (!image) {
      engine.call("preload", values, limits);
      image = engine.save();
    }
    this.#preloaded.delete(name);
    if (image) this.#preloaded.set(name, image);
    for (const old of [...this.#preloaded.keys()].slice(0, -MOST_PRELOADS)) this.#preloaded.delete(old);
    return true;
  }

  async #start(): Promise<Engine> {
    const parser = await openExchange(loadCore, this.#assets.core);
    return Engine.start(this.#assets.quickjs, readImage(this.#assets.realm), {
      timeZone: () => this.#timeZone,
      utcOffset: (time) => String(utcOffset(this.#timeZone, Number(time))),
      url: (fields) => parser(`{"method":"url"}\n${fields}`),
    });
  }
}
