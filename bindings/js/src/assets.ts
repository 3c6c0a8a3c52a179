// The files beside the bundle, in dist/. Bundlers find them by this exact form of `new URL`.

import { readAsset } from "#platform";
import type { Assets } from "./messages.ts";

async function compile(url: URL): Promise<WebAssembly.Module> {
  // Not compileStreaming: it refuses a server that does not know the type application/wasm.
  return WebAssembly.compile(await readAsset(url));
}

export function compileCore(): Promise<WebAssembly.Module> {
  return compile(new URL("./core.wasm", import.meta.url));
}

export async function loadSandboxAssets(): Promise<Assets> {
  const [quickjs, lower, url, guest, realm] = await Promise.all([
    compile(new URL("./quickjs.wasm", import.meta.url)),
    compile(new URL("./lower.wasm", import.meta.url)),
    compile(new URL("./url.wasm", import.meta.url)),
    readAsset(new URL("./guest.bin", import.meta.url)),
    readAsset(new URL("./realm.bin", import.meta.url)),
  ]);
  return { quickjs, lower, url, guest, realm };
}
