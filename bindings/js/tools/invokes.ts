// Emscripten makes each C++ call that may unwind through an import, `invoke_SIGNATURE`, whose JavaScript has
// the `try`. Those trips are most of the core's time, and -fwasm-exceptions, which needs none, miscompiles
// coroutines. So the same few lines are written here in WebAssembly, and merged into the module.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const TYPES: Record<string, string> = { i: "i32", j: "i64", f: "f32", d: "f64" };
const FEATURES = ["bulk-memory", "exception-handling", "mutable-globals", "reference-types", "sign-ext"].map((name) => `--enable-${name}`);

/** Calls the table's entry that its first argument names. After a C++ exception, it restores the stack and sets a flag. */
function invoke(name: string): string {
  const [result, ...parameters] = Array.from(name.slice("invoke_".length), (letter) => TYPES[letter]);
  const signature = `(param ${parameters.join(" ")}) (result ${result ?? ""})`;
  const given = parameters.map((_, index) => `(local.get ${String(index + 1)})`).join(" ");
  return `(func $${name} (export "${name}") (param i32) ${signature} (local $stack i32)
    (local.set $stack (call $saveStack))
    (try (do (return (call_indirect ${signature} ${given} (local.get 0))))
      (catch $unwinding (call $restoreStack (local.get $stack)) (call $setThrew (i32.const 1) (i32.const 0))))
    ${result ? `(${result}.const 0)` : ""})`;
}

/** Writes `output`, which exports the tag `unwinding` for its loader to throw (src/exchange.ts). */
export function mergeInvokes(input: string, output: string, binaryen: string): void {
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(readFileSync(input))).map(({ name }) => name);
  writeFileSync(
    `${input}.wat`,
    `(module
      (import "main" "__indirect_function_table" (table 0 funcref))
      (import "main" "emscripten_stack_get_current" (func $saveStack (result i32)))
      (import "main" "_emscripten_stack_restore" (func $restoreStack (param i32)))
      (import "main" "setThrew" (func $setThrew (param i32 i32)))
      (tag $unwinding)
      (export "unwinding" (tag $unwinding))
      ${imports.filter((name) => name.startsWith("invoke_")).map(invoke).join("\n")})`,
  );
  execFileSync(join(binaryen, "wasm-merge"), [...FEATURES, input, "main", `${input}.wat`, "env", "-o", output], {
    stdio: ["ignore", "ignore", "inherit"],
  });
}
