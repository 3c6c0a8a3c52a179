// One instance of quickjs-emscripten's module, through its C interface. The library's own wrappers keep
// state outside the instance's memory, which would not survive an image being restored.

import type {
  BorrowedHeapCharPointer,
  EvalDetectModule,
  EvalFlags,
  JSContextPointer,
  JSValueConstPointer,
  JSValueConstPointerPointer,
  JSValuePointer,
  QuickJSEmscriptenModule,
} from "@jitl/quickjs-ffi-types";
import load from "@jitl/quickjs-wasmfile-release-sync/emscripten-module";
import { QuickJSFFI } from "@jitl/quickjs-wasmfile-release-sync/ffi";
import { instantiate, type Loader } from "../exchange.ts";

export type Value = JSValuePointer | JSValueConstPointer;

/** What the code in an instance can set off. If one throws, no JavaScript inside can catch it. */
export interface Hooks {
  /** Serves `callHost` of inside/host.ts. */
  call(name: string, argument: string): string;
  /** Called every so often while code runs. */
  poll(): void;
  /** Called before the memory grows to this size. */
  grow(bytes: number): void;
}

// The pinned build's minified names for _localtime_js, emscripten_date_now and emscripten_resize_heap.
interface Imports {
  m(seconds: bigint, fields: number): void;
  p(): number;
  k(bytes: number): boolean;
}
/** The size of C's `struct tm`, up to and with its offset from UTC. */
const TM_BYTES = 40;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export class QuickJs {
  readonly wasm: QuickJSEmscriptenModule;
  readonly ffi: QuickJSFFI;

  static async start(module: WebAssembly.Module, hooks: Hooks): Promise<QuickJs> {
    const loader = load as unknown as Loader<QuickJSEmscriptenModule>;
    const wasm: QuickJSEmscriptenModule = await instantiate(loader, module, (all) => {
      const imports = all["a"] as unknown as Imports;
      const resize = imports.k.bind(imports);
      imports.k = (bytes) => {
        hooks.grow(bytes >>> 0);
        return resize(bytes);
      };
      // The engine has no clock and lives in UTC. A realm's `Date` brings the turn's time and zone.
      imports.p = () => 0;
      imports.m = (_, fields) => wasm.HEAPU8.fill(0, fields, fields + TM_BYTES);
    });
    return new QuickJs(wasm, hooks);
  }

  private constructor(wasm: QuickJSEmscriptenModule, hooks: Hooks) {
    this.wasm = wasm;
    this.ffi = new QuickJSFFI(wasm);
    const noModules = (): never => {
      throw new Error("a plan has no modules");
    };
    wasm.callbacks = {
      callFunction: (_, context, _this, count, values) => {
        const text = (index: number): string =>
          index < count ? this.textOf(context, this.ffi.QTS_ArgvGetJSValueConstPointer(values, index)) : "";
        return this.newString(context, hooks.call(text(0), text(1)));
      },
      shouldInterrupt: () => {
        hooks.poll();
        return 0;
      },
      freeHostRef: () => undefined,
      loadModuleSource: noModules,
      normalizeModule: noModules,
    };
  }

  newString(context: JSContextPointer, text: string): JSValuePointer {
    return this.#withText(text, (pointer) => this.ffi.QTS_NewString(context, pointer));
  }

  textOf(context: JSContextPointer, value: Value): string {
    const start = this.ffi.QTS_GetString(context, value);
    if (start === 0) throw new Error("a value has no text");
    const memory = this.wasm.HEAPU8;
    const text = decoder.decode(memory.subarray(start, memory.indexOf(0, start)));
    this.ffi.QTS_FreeCString(context, start);
    return text;
  }

  property(context: JSContextPointer, owner: Value, name: string): JSValuePointer {
    return this.ffi.QTS_GetProp(context, owner, this.newString(context, name));
  }

  /** Runs a script. The result may be an exception. */
  evaluate(context: JSContextPointer, source: string, flags = 0): JSValuePointer {
    return this.#withText(source, (pointer, size) =>
      this.ffi.QTS_Eval(context, pointer, size, "plan", 0 as EvalDetectModule, flags as EvalFlags),
    );
  }

  /** Frees the argument. Throws what the function throws. */
  call(context: JSContextPointer, callee: Value, argument: JSValuePointer): JSValuePointer {
    const list = this.wasm._malloc(4) as JSValueConstPointerPointer;
    new DataView(this.wasm.HEAPU8.buffer).setUint32(list, argument, true);
    const result = this.ffi.QTS_Call(context, callee, this.ffi.QTS_GetUndefined(), 1, list);
    this.wasm._free(list);
    this.ffi.QTS_FreeValuePointer(context, argument);
    return this.checked(context, result);
  }

  checked(context: JSContextPointer, result: JSValuePointer): JSValuePointer {
    const thrown = this.ffi.QTS_ResolveException(context, result);
    if (thrown !== 0) throw new Error(this.textOf(context, thrown));
    return result;
  }

  #withText<T>(text: string, use: (pointer: BorrowedHeapCharPointer, size: number) => T): T {
    const bytes = encoder.encode(text);
    const pointer = this.wasm._malloc(bytes.length + 1) as BorrowedHeapCharPointer;
    if (pointer === 0) throw new Error("out of memory");
    this.wasm.HEAPU8.set(bytes, pointer);
    this.wasm.HEAPU8[pointer + bytes.length] = 0;
    const result = use(pointer, bytes.length);
    this.wasm._free(pointer);
    return result;
  }
}
