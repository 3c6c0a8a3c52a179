// The modules that tools/build.ts supplies.

declare module "#generated/*" {
  const load: import("./exchange.ts").Loader<import("./exchange.ts").ExchangeExports>;
  export default load;
}

declare module "#guest-runtime" {
  export function start(program: unknown): string;
  export function resume(message: string): string;
}

declare module "#realm-runtime" {
  export function start(host: import("../../../src/worker/realm/host.ts").Host): Record<string, (text: string) => string>;
}
