import { EvalFlags } from "@jitl/quickjs-ffi-types";
import { type Image, MARGIN, PROBE_BYTES } from "./image.ts";
import { QuickJs } from "./quickjs.ts";

export interface Budget {
  ms: number;
  bytes: number;
}

/** Unwinds the whole instance, so no code in it can catch a limit. The instance is then of no use. */
export class LimitReached extends Error {
  readonly limit: "time" | "memory";

  constructor(limit: "time" | "memory") {
    super(limit);
    this.limit = limit;
  }
}

export type HostFunctions = Readonly<Record<string, (argument: string) => string>>;

/** WebAssembly memory never shrinks, so an instance that has grown past this is not kept. */
const MOST_KEPT_BYTES = 48 << 20;

/** More than the allocator needs at the end of the memory. */
const END_BYTES = 128 << 10;

/** A runtime in a QuickJS instance of its own. After any method throws, it must be dropped. */
export class Engine {
  readonly #quickJs: QuickJs;
  readonly #image: Image;
  readonly #bounds: { deadline: number; memoryEnd: number };
  readonly #firstBytes: number;
  #used = true;

  static async start(module: WebAssembly.Module, image: Image, functions: HostFunctions = {}): Promise<Engine> {
    const bounds = { deadline: 0, memoryEnd: 0 };
    const offered = new Map(Object.entries(functions));
    const quickJs = await QuickJs.start(module, {
      call: (name, argument) => (offered.get(name) as HostFunctions[string] | undefined)?.(argument) ?? "",
      poll() {
        if (performance.now() > bounds.deadline) throw new LimitReached("time");
      },
      // QuickJS's own limit is of no help: in this build it does not know the size of a block.
      grow(bytes) {
        if (bytes > bounds.memoryEnd) throw new LimitReached("memory");
      },
    });
    return new Engine(quickJs, image, bounds);
  }

  private constructor(quickJs: QuickJs, image: Image, bounds: { deadline: number; memoryEnd: number }) {
    this.#quickJs = quickJs;
    this.#image = image;
    this.#bounds = bounds;
    this.#firstBytes = quickJs.wasm.HEAPU8.length;
    this.reset();
  }

  get grown(): boolean {
    return this.#quickJs.wasm.HEAPU8.length > this.#firstBytes;
  }

  get bloated(): boolean {
    return this.#quickJs.wasm.HEAPU8.length > MOST_KEPT_BYTES;
  }

  get hasPendingJob(): boolean {
    return this.#quickJs.ffi.QTS_IsJobPending(this.#image.runtime) !== 0;
  }

  /** Returns to an image, so that code can reach nothing of what has run since. */
  reset(image = this.#image): void {
    if (!this.#used && image === this.#image) return;
    const memory = this.#quickJs.wasm.HEAPU8;
    memory.set(image.statics);
    memory.set(image.heap, image.heapStart);
    this.#used = false;
  }

  /** The present state, unless the memory has grown or the end of its heap can't be found. */
  save(): Image | undefined {
    const { wasm } = this.#quickJs;
    const place = (bytes: number): number => {
      const block = wasm._malloc(bytes);
      wasm._free(block);
      return block;
    };
    // Nothing lies behind a free block that reaches the end of the memory.
    const end = place(PROBE_BYTES);
    if (this.grown || place(this.#firstBytes - end - END_BYTES) !== end) return undefined;
    const { staticEnd, heapStart } = this.#image;
    return { ...this.#image, statics: wasm.HEAPU8.slice(0, staticEnd), heap: wasm.HEAPU8.slice(heapStart, end + MARGIN) };
  }

  call(entry: string, argument: string, budget: Budget): string {
    const { context, entries } = this.#image;
    const callee = entries[entry];
    if (callee === undefined) throw new Error(`the runtime has no ${entry}`);
    this.#begin(budget);
    const result = this.#quickJs.call(context, callee, this.#quickJs.newString(context, argument));
    const text = this.#quickJs.textOf(context, result);
    this.#quickJs.ffi.QTS_FreeValuePointer(context, result);
    return text;
  }

  /** Compiles a script without running it. */
  syntaxError(source: string, budget: Budget): { line: number; message: string } | undefined {
    const { context } = this.#image;
    const quickJs = this.#quickJs;
    this.#begin(budget);
    const compiled = quickJs.evaluate(context, source, EvalFlags.JS_EVAL_FLAG_COMPILE_ONLY);
    const error = quickJs.ffi.QTS_ResolveException(context, compiled);
    if (error === 0) return undefined;
    const field = (name: string): string => quickJs.textOf(context, quickJs.property(context, error, name));
    return { line: Number(field("lineNumber")) || 1, message: field("message") };
  }

  #begin({ ms, bytes }: Budget): void {
    this.#used = true;
    this.#bounds.deadline = performance.now() + ms;
    this.#bounds.memoryEnd = this.#image.heapStart + this.#image.heap.length + bytes;
  }
}
