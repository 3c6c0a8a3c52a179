// The realm worker's side of docs/protocol.md.

import loadCore from "#generated/core";
import { openExchange } from "../exchange.ts";
import type { Assets } from "../messages.ts";
import { type Budget, Engine } from "./engine.ts";
import { readImage } from "./image.ts";
import { utcOffset } from "./time_zone.ts";

export class Realms {
  readonly #assets: Assets;
  readonly #timeZone: string;
  #engine: Engine | undefined;

  constructor(assets: Assets, timeZone: string) {
    this.#assets = assets;
    this.#timeZone = timeZone;
  }

  async reply(message: string): Promise<string> {
    // The last member, after the inputs, which can be large.
    const { limits } = JSON.parse(`{${message.slice(message.lastIndexOf(`"limits":`))}`) as { limits: Budget };
    const engine = this.#engine ?? (await this.#start());
    engine.reset();
    const reply = engine.call("compute", message, limits);
    // Node would run a promise's callbacks later, among the plan's other statements.
    const late = engine.hasPendingJob;
    // Each realm starts in a memory of the first size, or an earlier one's values would move its limit.
    this.#engine = late || engine.grown ? undefined : engine;
    return late ? `{"unsupported":"other"}` : reply;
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
