// Makes an image (src/worker/image.ts).

import type { HostRefId, IntrinsicsFlags } from "@jitl/quickjs-ffi-types";
import { type Layout, MARGIN, PROBE_BYTES } from "../src/worker/image.ts";
import { QuickJs } from "../src/worker/quickjs.ts";

/** The stack that the pinned build was linked with. */
const STACK_BYTES = 5 << 20;

/** The compiler's leftovers in free blocks would make up much of the compressed image. */
function zeroFreeBlocks({ wasm }: QuickJs, heapEnd: number): void {
  const taken: number[] = [];
  for (let size = 1 << 16; size >= 8; size >>= 1) {
    let block: number;
    while ((block = wasm._malloc(size)) < heapEnd) {
      wasm.HEAPU8.fill(0, block, block + size);
      taken.push(block);
    }
    wasm._free(block);
  }
  for (const block of taken) wasm._free(block);
}

/** Runs `script`, a bundle of src/worker/inside, and records the memory afterwards. */
export async function bootImage(module: WebAssembly.Module, script: string, names: string[]): Promise<Uint8Array> {
  const quickJs = await QuickJs.start(module, {
    call(name) {
      throw new Error(`the answer to "${name}" would be fixed in the image`);
    },
    poll: () => undefined,
    grow() {
      throw new Error("an image must fit the memory of a new instance");
    },
  });
  const { ffi, wasm } = quickJs;
  const heapStart = wasm._malloc(1) - MARGIN;

  const runtime = ffi.QTS_NewRuntime();
  ffi.QTS_RuntimeSetMaxStackSize(runtime, STACK_BYTES * 0.8);
  ffi.QTS_RuntimeEnableInterruptHandler(runtime);
  const context = ffi.QTS_NewContext(runtime, 0 as IntrinsicsFlags);
  quickJs.checked(context, quickJs.evaluate(context, script));
  const boot = quickJs.property(context, ffi.QTS_GetGlobalObject(context), "boot");
  const offered = quickJs.call(context, boot, ffi.QTS_NewFunction(context, "callHost", 2, false, 1 as HostRefId));
  const entries = Object.fromEntries(names.map((name) => [name, quickJs.property(context, offered, name)]));

  const heapEnd = wasm._malloc(PROBE_BYTES);
  wasm._free(heapEnd);
  zeroFreeBlocks(quickJs, heapEnd);
  const layout: Layout = { runtime, context, entries, staticEnd: heapStart - STACK_BYTES + 4096, heapStart };
  return Buffer.concat([
    Buffer.from(`${JSON.stringify(layout)}\n`),
    wasm.HEAPU8.subarray(0, layout.staticEnd),
    wasm.HEAPU8.subarray(heapStart, heapEnd + MARGIN),
  ]);
}
