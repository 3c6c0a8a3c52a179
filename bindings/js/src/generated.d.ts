// The modules that tools/build.ts supplies.

declare module "#generated/*" {
  const load: import("./exchange.ts").Loader<import("./exchange.ts").ExchangeExports>;
  export default load;
}

/** The `tools` table of each file in contracts/, by the file's name. */
declare module "#ready-made" {
  const contracts: Record<string, Record<string, import("./tool.ts").Contract>>;
  export default contracts;
}

declare module "#guest-runtime" {
  export function start(program: unknown): string;
  export function resume(message: string): string;
}

declare module "#realm-runtime" {
  export function start(host: import("../../../src/worker/realm/host.ts").Host): Record<string, (text: string) => string>;
}
