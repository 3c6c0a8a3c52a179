import type { Assets } from "./messages.ts";
/** Compiles it once. After a failure, the next call tries again. */
export declare function compileCore(): Promise<WebAssembly.Module>;
export declare function loadSandboxAssets(): Promise<Assets>;
