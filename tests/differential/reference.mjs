// What a plan means: its run in Node, with plain functions for the tools and the reader.

import vm from "node:vm";
import { now, timeZone } from "./data.mjs";
import { extract, makeTools } from "./tools.mjs";

process.env.TZ = timeZone;

/** What a tool, the reader or the user gets of a value. JSON has no BigInt, so that gives its digits. */
const digits = (key, part) => (typeof part === "bigint" ? String(part) : part);
const asJson = (value) => JSON.parse(JSON.stringify(value, digits) ?? "null");

// Each plan has its own globals, so that one that changes a built-in can't affect the next.
const prelude = new vm.Script(`
  Date.now = () => ${now};
  Date = new Proxy(Date, {
    apply: (Real) => new Real(Real.now()).toString(),
    construct: (Real, parts) => new Real(...(parts.length > 0 ? parts : [Real.now()])),
  });
  console = new Proxy({}, { get: () => () => {} });
  (serve) => {
    const call = (request) => {
      const reply = JSON.parse(serve(JSON.stringify(request, ${digits})));
      if ("error" in reply) throw new Error(reply.error);
      return reply.result;
    };
    globalThis.put = (literal) => literal;
    globalThis.run = (tool, args) => call({ tool, args });
    globalThis.extract = (documents, question, schema) => call({ tool: "extract", args: { documents, question, schema } });
  }`);

/** The plan as it reads when nothing runs side by side. */
export function inOrder(source) {
  const promise = "const Promise = { all: (values) => [...values], resolve: (value) => value };";
  return `${promise}\n${source.replace(/\b(async|await)\s+/g, "")}`;
}

/** Gives `{ calls, answer }` or `{ calls, threw }`. A call is `{ tool, args }` with `result` or `error`. */
export async function runInNode(source) {
  const tools = makeTools();
  tools.extract = { call: ({ documents, question, schema }) => extract(documents, question, schema) };
  const calls = [];
  function serve(request) {
    const call = JSON.parse(request);
    try {
      call.result = asJson(tools[call.tool].call(asJson(call.args)));
    } catch (error) {
      call.error = error.message;
    }
    calls.push(call);
    return JSON.stringify(call);
  }

  const context = vm.createContext({ URL, URLSearchParams, TextEncoder, TextDecoder, atob, btoa, structuredClone });
  prelude.runInContext(context)(serve);
  const plan = vm.runInContext(`(async function () {${source}\n})`, context);
  try {
    return { calls, answer: asJson(await plan()) };
  } catch (error) {
    return { calls, threw: String(error) };
  }
}
