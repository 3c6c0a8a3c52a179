// URL, over the host's WHATWG parser. The classes are made when code first names one.

import { defineComputed, defineProperty, once } from "./define.ts";
import { URL_PARTS, type Host } from "./host.ts";
import type { Described, Description } from "./opaque.ts";
import { end } from "./refusal.ts";
import {
  parseQuery,
  queries,
  searchParamsClass,
  serializeQuery,
  usv,
  type Query,
} from "./url_search_params.ts";

interface UrlState {
  /** In the order of `URL_PARTS`. */
  parts: string[];
  /** Its `searchParams`, once code has asked for them. */
  params?: object;
}

const SEARCH = URL_PARTS.indexOf("search");

let host: Host;
const urls = new WeakMap<object, UrlState>();

const stateOf = (url: object) => urls.get(url) as UrlState;
const queryOf = (params: object) => queries.get(params) as Query;

function tryParse(input: unknown, base: unknown): string[] | undefined {
  return host.url(usv(input), base === undefined ? undefined : usv(base))?.split("\n");
}

function parse(input: unknown, base?: unknown): string[] {
  const parts = tryParse(input, base);
  if (parts) return parts;
  const details = {
    code: "ERR_INVALID_URL",
    input: usv(input),
    ...(base !== undefined && { base: usv(base) }),
  };
  throw Object.assign(new TypeError("Invalid URL"), details);
}

function withPart(parts: string[], name: string, value: string): string[] {
  return host.url(parts[0], undefined, name, value)?.split("\n") ?? parts;
}

/** The URL's parts, with what has been done to its `searchParams` since the last call. */
function partsOf(url: object): string[] {
  const state = stateOf(url);
  const query = state.params && queryOf(state.params);
  if (query?.edited) {
    state.parts = withPart(state.parts, "search", serializeQuery(query.pairs));
    query.edited = false;
  }
  return state.parts;
}

function setPart(url: object, name: string, value: string): void {
  const state = stateOf(url);
  const parts = partsOf(url);
  state.parts = name === "href" ? parse(value) : withPart(parts, name, value);
  if (state.params && (name === "href" || name === "search")) {
    queryOf(state.params).pairs = parseQuery(state.parts[SEARCH]);
  }
}

const urlClass = once(() => {
  class URL {
    constructor(input: unknown, base?: unknown) {
      urls.set(this, { parts: parse(input, base) });
    }

    static canParse(input: unknown, base?: unknown): boolean {
      return tryParse(input, base) !== undefined;
    }

    static parse(input: unknown, base?: unknown): URL | null {
      return URL.canParse(input, base) ? new URL(input, base) : null;
    }

    get searchParams(): object {
      const state = stateOf(this);
      return (state.params ??= new (searchParamsClass())(state.parts[SEARCH]));
    }

    toString(): string {
      return partsOf(this)[0];
    }

    toJSON(): string {
      return partsOf(this)[0];
    }
  }

  URL_PARTS.forEach((name, index) => {
    defineProperty(URL.prototype, name, {
      get(this: URL) {
        return partsOf(this)[index];
      },
      set(this: URL, value: unknown) {
        if (name !== "origin") setPart(this, name, usv(value));
      },
      enumerable: true,
    });
  });
  defineProperty(URL.prototype, Symbol.toStringTag, { value: "URL" });
  return URL;
});

export function installUrl(given: Host): void {
  host = given;
  defineComputed(globalThis, "URL", urlClass);
  defineComputed(globalThis, "URLSearchParams", searchParamsClass);
}

/**
 * Describes a URL or search parameters. A URL holds its `searchParams` as a part, so an edit through
 * another name is seen as a change to it.
 */
export function describeUrl(value: object): Described | undefined {
  const prototype: unknown = Object.getPrototypeOf(value);
  if (urls.has(value) && prototype === urlClass().prototype) {
    const url = value as InstanceType<ReturnType<typeof urlClass>>;
    return { tag: "URL", description: { href: url.toString(), params: [url.searchParams] } };
  }
  if (queries.has(value) && prototype === searchParamsClass().prototype) {
    return { tag: "URLSearchParams", description: { query: serializeQuery(queryOf(value).pairs) } };
  }
  return undefined;
}

export function reviveUrl(tag: string, description: Description): object {
  if (tag === "URLSearchParams") return new (searchParamsClass())(description.query);
  if (tag !== "URL") end({ unsupported: "other" });
  const url = new (urlClass())(description.href);
  [stateOf(url).params] = description.params as object[];
  return url;
}
