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
  readonly #engines = new Map<"kept" | "aside", Engine>();

  constructor(assets: Assets, timeZone: string) {
    this.#assets = assets;
    this.#timeZone = timeZone;
  }

  /** Discards the kept realm. */
  reset(): void {
    for (const engine of this.#engines.values()) engine.reset();
  }

  async reply(message: string): Promise<string> {
    // The members after the inputs, which can be large. From a key inside an input, this would not parse.
    const tail = `{${message.slice(message.lastIndexOf(`,"realm":`) + 1)}`;
    const { realm, limits } = JSON.parse(tail) as { realm: string; limits: Budget };
    const place = realm === "aside" ? "aside" : "kept";
    const engine = this.#engines.get(place) ?? (await this.#start());
    if (realm !== "same") engine.reset();
    const reply = engine.call("compute", message, limits);
    // Node would run a promise's callbacks later, among the plan's other statements.
    const late = engine.hasPendingJob;
    if (late || engine.bloated) this.#engines.delete(place);
    else this.#engines.set(place, engine);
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
