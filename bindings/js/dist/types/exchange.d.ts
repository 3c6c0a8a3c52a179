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
/** Starts a compiled module. `adjust` may replace imports. */
export declare function instantiate<Exports>(load: Loader<Exports>, module: WebAssembly.Module, adjust?: (imports: WebAssembly.Imports) => void): Promise<Exports>;
export declare function openExchange(load: Loader<ExchangeExports>, module: WebAssembly.Module): Promise<Exchange>;
