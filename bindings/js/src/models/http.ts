// One JSON request to a model server.

export interface Reply {
  status: number;
  /** Zero if the server names no time. */
  retryAfterMs: number;
  shouldRetry: string | null;
  text: string;
}

interface Dispatcher {
  dispatch(options: object, handler: unknown): boolean;
}

/**
 * Node's `fetch` gives up after 300 s of silence, whatever its signal says. This lifts that limit and still
 * uses the app's global dispatcher, which may be a proxy. Browsers ignore it.
 */
const patient: Dispatcher = {
  dispatch(options, handler) {
    const global = Reflect.get(globalThis, Symbol.for("undici.globalDispatcher.1")) as Dispatcher;
    return global.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  },
};

/** Retry-After is a number of seconds or a date. */
function millisecondsIn(retryAfter: string): number {
  const wait = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return wait > 0 ? Math.min(Math.ceil(wait), Number.MAX_SAFE_INTEGER) : 0;
}

async function textOf(response: Response, largest: number): Promise<string | undefined> {
  const reader = response.body?.getReader();
  const decoder = new TextDecoder();
  let text = "";
  for (let size = 0; reader; ) {
    const { done, value } = await reader.read();
    if (done) break;
    size += value.length;
    if (size > largest) return reader.cancel().then(() => undefined);
    text += decoder.decode(value, { stream: true });
  }
  return text + decoder.decode();
}

/** Returns nothing if the response has more than `largest` bytes. `send` is the app's own `fetch`, if any. */
export async function post(
  url: string,
  request: { headers: Record<string, string>; body: string; signal: AbortSignal },
  largest: number,
  send: typeof fetch | undefined,
): Promise<Reply | undefined> {
  const headers = Object.fromEntries(new Headers(request.headers));
  headers["content-type"] = "application/json";
  // A redirect would carry the key and the documents to a server that the app did not name.
  const init: object = { ...request, method: "POST", headers, redirect: "error", ...(!send && { dispatcher: patient }) };
  const response = await (send ?? fetch)(new URL(url), init);
  const text = await textOf(response, largest);
  if (text === undefined) return undefined;
  return {
    status: response.status,
    retryAfterMs: millisecondsIn(response.headers.get("retry-after") ?? ""),
    shouldRetry: response.headers.get("x-should-retry"),
    text,
  };
}
