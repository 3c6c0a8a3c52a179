// Drives a module that was built with native/exchange.cpp.

import { CoatcheckError } from "./errors.ts";

export interface ExchangeExports {
  HEAPU8: Uint8Array;
  _exchange_reserve(capacity: number): number;
  _exchange_serve(room: number, size: number): number;
  _exchange_reply(): number;
  _exchange_reply_size(): number;
}

/** What Emscripten generates to start a module. */
export type Loader<Exports> = (options: {
  instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): object;
  /** Makes what is thrown for a C++ exception (tools/invokes.ts). */
  wrapException(): unknown;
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
    let unwinding: WebAssembly.Tag;
    load({
      wrapException: () => new WebAssembly.Exception(unwinding, []),
      instantiateWasm(imports, done) {
        adjust?.(imports);
        WebAssembly.instantiate(module, imports)
          .then((instance) => {
            unwinding = instance.exports["unwinding"] as WebAssembly.Tag;
            done(instance);
          })
          .catch(reject);
        return {};
      },
    }).then(resolve, reject);
  });
}

/** `adjust` may replace imports. Once they are called, `heap` gives the module's memory. */
export async function openExchange(
  load: Loader<ExchangeExports>,
  module: WebAssembly.Module,
  adjust?: (imports: WebAssembly.Imports, heap: () => Uint8Array) => void,
): Promise<Exchange> {
  const wasm: ExchangeExports = await instantiate(load, module, (imports) => adjust?.(imports, () => wasm.HEAPU8));
  return (request) => {
    const capacity = request.length * 3; // The most that UTF-8 can take. What is not written is not resident.
    const room = wasm._exchange_reserve(capacity);
    if (room === 0) throw new CoatcheckError("out of memory");
    const { written } = encoder.encodeInto(request, wasm.HEAPU8.subarray(room, room + capacity));
    const served = wasm._exchange_serve(room, written);
    const start = wasm._exchange_reply();
    const reply = decoder.decode(wasm.HEAPU8.subarray(start, start + wasm._exchange_reply_size()));
    if (!served) throw new CoatcheckError(reply);
    return reply;
  };
}
