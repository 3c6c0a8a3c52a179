// Drives a module that was built with native/exchange.cpp.

import { CoatcheckError } from "./errors.ts";

export interface ExchangeExports {
  HEAPU8: Uint8Array;
  _exchange_resize(size: number): number;
  _exchange_data(): number;
  _exchange_size(): number;
  _exchange_serve(): number;
}

/** What Emscripten generates to start a module. */
export type Loader<Exports> = (options: {
  instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): object;
}) => Promise<Exports>;

/** Sends a request and returns the reply. A refusal is a `CoatcheckError`; any other error is a crash. */
export type Exchange = (request: string) => string;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Starts a compiled module. `adjust` may replace imports. */
export function instantiate<Exports>(
  load: Loader<Exports>,
  module: WebAssembly.Module,
  adjust?: (imports: WebAssembly.Imports) => void,
): Promise<Exports> {
  return new Promise((resolve, reject) => {
    load({
      instantiateWasm(imports, done) {
        adjust?.(imports);
        WebAssembly.instantiate(module, imports).then(done).catch(reject);
        return {};
      },
    }).then(resolve, reject);
  });
}

export async function openExchange(load: Loader<ExchangeExports>, module: WebAssembly.Module): Promise<Exchange> {
  const wasm = await instantiate(load, module);
  return (request) => {
    const bytes = encoder.encode(request);
    if (!wasm._exchange_resize(bytes.length)) throw new CoatcheckError("out of memory");
    wasm.HEAPU8.set(bytes, wasm._exchange_data());
    const served = wasm._exchange_serve();
    const start = wasm._exchange_data();
    const reply = decoder.decode(wasm.HEAPU8.subarray(start, start + wasm._exchange_size()));
    if (!served) throw new CoatcheckError(reply);
    return reply;
  };
}
