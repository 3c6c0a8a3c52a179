// What the adapters share. They import no code of a framework or of the package: the app brings both.

import type { Guard, GuardRequest, JudgedCall } from "../guard.ts";

/** What only the app knows. */
export type Facts = Pick<GuardRequest, "userWords" | "unattended" | "untrusted" | "subagent">;

export type Verdicts = Map<string, JudgedCall>;

const FACTS = ["userWords", "unattended", "untrusted", "subagent"];
// Hosted tools that return what they found. The others can print a link that the model composed.
const HOSTED_SOURCES = /^(?:(?:web|x|file|google)_search|web_fetch|url_context|mcp\b)/;

export function checkArguments(guard: Guard, facts: Facts): void {
  if (typeof (guard as Partial<Guard> | undefined)?.judge !== "function") {
    throw new TypeError("guarded: the first argument must be the result of `await Guard.create()`");
  }
  const unknown = Object.keys(facts).find((name) => !FACTS.includes(name));
  if (unknown !== undefined) throw new TypeError(`guarded: the guard knows no fact named ${unknown}`);
}

/** Calls that share an id cannot be told apart, so they get no verdict. */
export function judge(guard: Guard, request: GuardRequest): Verdicts {
  const verdicts: Verdicts = new Map();
  for (const call of guard.judge(request)) verdicts.set(call.id, verdicts.has(call.id) ? unjudged(call.id) : call);
  return verdicts;
}

export function unjudged(id: string): JudgedCall {
  const message = "This call was not run, because the guard has not checked it. Make the call again.";
  return { id, verdict: "refuse", arguments: {}, urls: [], reasons: [], message };
}

/** For a call that the framework cannot put to the user. */
export function withoutAsking(call: JudgedCall): JudgedCall {
  if (call.verdict !== "ask") return call;
  const message = `The call was not made. It needs the user's approval, so ask them. ${call.message ?? ""}`;
  return { ...call, verdict: "refuse", message };
}

/** For a call that can only run with the model's own arguments, whose spelling could carry data. */
export function withoutChanging(call: JudgedCall, given: unknown): JudgedCall {
  const exact = JSON.stringify(call.arguments);
  if (call.verdict === "refuse" || call.urls.length === 0 || exact === JSON.stringify(given)) return call;
  const message = `The call was not made. Make it again with exactly these arguments: ${exact}`;
  return { ...call, verdict: "refuse", message };
}

/** The JSON text that a call may go out with. */
export function argumentsOf(call: JudgedCall | undefined, given: string): string {
  return call === undefined || call.verdict === "refuse" || call.urls.length === 0 ? given : JSON.stringify(call.arguments);
}

export function functionCall(id: string, name: string, input: unknown): object {
  return { type: "function_call", call_id: id, name, arguments: input };
}

/** A call that the model's provider ran. */
export function hostedCall(input: unknown): object {
  return { role: "assistant", content: [{ type: "server_tool_use", input }] };
}

/** Its result, or with no `tool` anything else that is untrusted and gives no links. */
export function hostedResult(tool = "", content: unknown = null): object {
  const type = HOSTED_SOURCES.test(tool) ? "web_search_tool_result" : "code_execution_tool_result";
  return { role: "assistant", content: [{ type, content }] };
}

/** `target` with some methods replaced. The rest run on `target` itself, which may have private fields. */
export function overriding<T extends object>(target: T, methods: Partial<T>): T {
  return new Proxy(target, {
    get(_, key): unknown {
      if (Object.hasOwn(methods, key)) return Reflect.get(methods, key);
      const value: unknown = Reflect.get(target, key);
      return typeof value === "function" && key !== "constructor" ? value.bind(target) : value;
    },
  });
}
