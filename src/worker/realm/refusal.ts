/** The replies that end a computation without a value (docs/protocol.md). */
export type Verdict =
  | { unsupported: "function" | "cycle" | "builtin" | "other" }
  | { limit: "memory" | "depth" }
  | { whole: number[] };

let verdict: Verdict | undefined;

/** Ends the computation with `reason`. Code may catch what this throws, but the verdict stands. */
export function end(reason: Verdict): never {
  verdict ??= reason;
  throw new Error("not supported in a plan");
}

/** Ends the computation because a built-in would differ from Node's. */
export function refuseBuiltin(): never {
  return end({ unsupported: "builtin" });
}

/** The verdict since the last call, if any. */
export function takeVerdict(): Verdict | undefined {
  const taken = verdict;
  verdict = undefined;
  return taken;
}
