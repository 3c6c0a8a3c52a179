// The realm worker's side of docs/protocol.md.

import loadCore from "#generated/core";
import { openExchange } from "../exchange.ts";
import type { Assets } from "../messages.ts";
import { type Budget, Engine } from "./engine.ts";
import { readImage } from "./image.ts";
import { utcOffset } from "./time_zone.ts";

type Place = "kept" | "aside";

export class Realms {
  readonly #assets: Assets;
  readonly #timeZone: string;
  readonly #engines = new Map<Place, Engine>();

  constructor(assets: Assets, timeZone: string) {
    this.#assets = assets;
    this.#timeZone = timeZone;
  }

  /**
   * A realm must start in a memory of the first size. How it grows decides when the realm is dropped, which
   * a plan can see, so that must not depend on an earlier realm's values.
   */
  discard(place: Place): void {
    const engine = this.#engines.get(place);
    if (engine?.grown) this.#engines.delete(place);
    else engine?.reset();
  }

  async reply(message: string): Promise<string> {
    // The members after the inputs, which can be large. From a key inside an input, this would not parse.
    const tail = `{${message.slice(message.lastIndexOf(`,"realm":`) + 1)}`;
    const { realm, limits } = JSON.parse(tail) as { realm: string; limits: Budget };
    const place = realm === "aside" ? "aside" : "kept";
    if (realm !== "same") this.discard(place);
    const engine = this.#engines.get(place) ?? (await this.#start());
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
