// An image is the memory of a QuickJS instance in which a runtime has just booted (tools/boot.ts).
// Copying it into an instance makes a new realm, far faster than compiling the runtime again.

import type { JSContextPointer, JSRuntimePointer, JSValuePointer } from "@jitl/quickjs-ffi-types";

/** More than any free block, so that it is cut from the end of the heap. */
export const PROBE_BYTES = 4 << 20;
/** Covers the allocator's headers on either side. */
export const MARGIN = 64;

export interface Layout {
  runtime: JSRuntimePointer;
  context: JSContextPointer;
  /** The functions that the runtime offers, by name. */
  entries: Record<string, JSValuePointer>;
  /** The static data starts at 0. The stack, which lies between it and the heap, is left out. */
  staticEnd: number;
  heapStart: number;
}

export interface Image extends Layout {
  statics: Uint8Array;
  heap: Uint8Array;
}

/** The file is the layout as a line of JSON, then the static data, then the heap. */
export function readImage(file: ArrayBuffer): Image {
  const bytes = new Uint8Array(file);
  const start = bytes.indexOf(0x0a) + 1;
  const layout = JSON.parse(new TextDecoder().decode(bytes.subarray(0, start))) as Layout;
  const middle = start + layout.staticEnd;
  return { ...layout, statics: bytes.subarray(start, middle), heap: bytes.subarray(middle) };
}
