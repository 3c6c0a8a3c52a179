// The files beside the bundle, in dist/. Bundlers find them by this exact form of `new URL`.

import { readAsset } from "#platform";
import type { Assets } from "./messages.ts";

async function compile(url: URL): Promise<WebAssembly.Module> {
  // Not compileStreaming: it refuses a server that does not know the type application/wasm.
  return WebAssembly.compile(await readAsset(url));
}

let compiledCore: Promise<WebAssembly.Module> | undefined;

/** Compiles it once. After a failure, the next call tries again. */
export function compileCore(): Promise<WebAssembly.Module> {
  return (compiledCore ??= compile(new URL("./core.wasm", import.meta.url)).catch((error: unknown) => {
    compiledCore = undefined;
    throw error;
  }));
}

export async function loadSandboxAssets(): Promise<Assets> {
  const [quickjs, lower, core, guest, realm] = await Promise.all([
    compile(new URL("./quickjs.wasm", import.meta.url)),
    compile(new URL("./lower.wasm", import.meta.url)),
    compileCore(),
    readAsset(new URL("./guest.bin", import.meta.url)),
    readAsset(new URL("./realm.bin", import.meta.url)),
  ]);
  return { quickjs, lower, core, guest, realm };
}
