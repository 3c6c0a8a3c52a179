// The guest's side of docs/protocol.md. Neither of its instances is ever given a value.

import loadLowering from "#generated/lower";
import { type Exchange, openExchange } from "../exchange.ts";
import type { Assets } from "../messages.ts";
import { type Budget, Engine } from "./engine.ts";
import { readImage } from "./image.ts";

type Lowered = { refused: object } | { program: string; check: string[] };

export class Guest {
  readonly #engine: Engine;
  readonly #lower: Exchange;
  #budget: Budget = { ms: 0, bytes: 0 };

  static async start(assets: Assets): Promise<Guest> {
    const engine = Engine.start(assets.quickjs, readImage(assets.guest));
    return new Guest(...(await Promise.all([engine, openExchange(loadLowering, assets.lower)])));
  }

  private constructor(engine: Engine, lower: Exchange) {
    this.#engine = engine;
    this.#lower = lower;
  }

  get bloated(): boolean {
    return this.#engine.bloated;
  }

  reply(message: string): string {
    const { limits } = JSON.parse(message) as { limits?: Budget }; // They come with a plan.
    if (!limits) return this.#engine.call("resume", message, this.#budget);
    this.#budget = limits;
    this.#engine.reset();
    const lowered = JSON.parse(this.#lower(message)) as Lowered;
    if ("refused" in lowered) return JSON.stringify(lowered);
    for (const source of lowered.check) {
      const error = this.#engine.syntaxError(source, limits);
      if (error) return JSON.stringify({ refused: { status: "PLAN_SYNTAX", ...error } });
    }
    const reply = this.#engine.call("start", lowered.program, limits);
    // A refusal's message goes to the planner, so running code must not write one.
    if ("refused" in (JSON.parse(reply) as object)) throw new Error("the guest refused a plan that had started");
    return reply;
  }
}
