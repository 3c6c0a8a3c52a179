// The arguments of the toLocale…String methods. Whatever Node would reject is refused, like whatever
// is not known here.

import { refuseBuiltin } from "./refusal.ts";

const LOCALES = ["en-US", "en-GB", "en-CA", "en-AU", "en-IN"] as const;

export type Locale = (typeof LOCALES)[number];

export function localeOf(given: unknown): Locale {
  const tags: unknown[] = Array.isArray(given) ? given : given === undefined ? [] : [given];
  if (!tags.every((tag) => typeof tag === "string" && /^(?:[a-z]{2}(?:-[a-z]{2})?|default)$/i.test(tag))) {
    refuseBuiltin();
  }
  const tag = ((tags as string[]).find((tag) => tag !== "default") ?? "en").toLowerCase();
  return tag === "en" ? "en-US" : (LOCALES.find((known) => known.toLowerCase() === tag) ?? refuseBuiltin());
}

export class Options {
  readonly #given: Record<string, unknown>;

  constructor(given: unknown = {}) {
    if (typeof given !== "object" || given === null) refuseBuiltin();
    this.#given = given as Record<string, unknown>;
    this.choice("localeMatcher", "best fit", "lookup");
    this.choice("numberingSystem", "latn");
  }

  /** The option's value, which must be one of `allowed` if it is given at all. */
  choice<const T>(name: string, ...allowed: T[]): T | undefined {
    const value = this.#given[name] as T | undefined;
    return value === undefined || allowed.includes(value) ? value : refuseBuiltin();
  }

  count(name: string, least: number, most: number): number | undefined {
    const value = this.#given[name];
    if (value === undefined) return undefined;
    return typeof value === "number" && value >= least && value <= most ? Math.floor(value) : refuseBuiltin();
  }

  text(name: string): string | undefined {
    const value = this.#given[name];
    return value === undefined || typeof value === "string" ? value : refuseBuiltin();
  }
}
