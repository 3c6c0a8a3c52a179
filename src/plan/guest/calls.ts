// Calls of functions that run in the guest, and promises.

import { attempt, halt, step, unsupported } from "./commands";
import { callInRealm } from "./data";
import { apply, SHALLOW_COPY } from "./evaluate";
import { items } from "./loops";
import { Closure, container, record, Settled, Suspended, type Task, Thrown, type Value, view } from "./values";

/** The engine's own limit would end the worker, and then end the replay in each later attempt. */
const DEEPEST = 500;

function reject(error: Thrown): Settled {
  attempt.rejections.add(error);
  return new Settled(error);
}

function outcome(value: Value): Value | Thrown {
  if (!(value instanceof Settled)) return value;
  if (value.outcome instanceof Thrown) attempt.rejections.delete(value.outcome);
  return value.outcome;
}

export function awaited(value: Value): Value {
  const result = outcome(value);
  if (result instanceof Thrown) throw result;
  return result;
}

/** Runs `work` as an async function does. A failure that nothing could handle ends the attempt at once. */
function* settle(work: Task<Value>): Task<Settled> {
  const { tries } = attempt;
  if (attempt.handlers > 0) attempt.tries++;
  try {
    return new Settled(awaited(yield* work));
  } catch (error) {
    if (error instanceof Thrown && attempt.tries > 0) return reject(error);
    throw error;
  } finally {
    attempt.tries = tries;
  }
}

/** Evaluates an expression that makes promises whose rejection the plan goes on to handle. */
export function* handled(work: () => Task<Value>): Task<Value> {
  attempt.handlers++;
  try {
    return yield* work();
  } finally {
    attempt.handlers--;
  }
}

export function* call(position: string, callee: Value, args: Value[]): Task<Value> {
  if (step()) yield;
  attempt.position = position;
  if (!(callee instanceof Closure) || !callee.body || callee.kind === "generator") {
    return yield* callInRealm(callee, args);
  }
  if (attempt.depth >= DEEPEST) halt();
  attempt.depth++;
  try {
    return yield* callee.kind === "async" ? settle(callee.body(args)) : callee.body(args);
  } finally {
    attempt.depth--;
  }
}

/** Calls a generator for one loop, and nothing else, to go through. */
export function generate(position: string, callee: Value, args: Value[]): Suspended {
  if (!(callee instanceof Closure) || !callee.body || callee.kind !== "generator") return unsupported("function");
  attempt.position = position;
  return new Suspended(callee.body(args)[Symbol.iterator]());
}

/** `promise.then(…)`, `.catch(…)` or `.finally(…)`. */
export function* chain(position: string, promise: Value, method: string, args: Value[]): Task<Value> {
  attempt.position = position;
  if (!(promise instanceof Settled)) return unsupported("other");
  const failed = promise.outcome instanceof Thrown;
  const [first, second] = args;
  let callback = first;
  if (method === "then" && failed) callback = second;
  if (!(callback instanceof Closure) || (method === "catch" && !failed)) return promise;
  const result = outcome(promise);
  if (method !== "finally") {
    return yield* settle(call(position, callback, [result instanceof Thrown ? result.value : result]));
  }
  const after = yield* settle(call(position, callback, []));
  if (after.outcome instanceof Thrown) return after;
  return result instanceof Thrown ? reject(result) : promise;
}

function report(result: Value | Thrown): Value {
  const entries: Record<string, Value> =
    result instanceof Thrown ? { status: "rejected", reason: result.value } : { status: "fulfilled", value: result };
  return record(Object.entries(entries));
}

/** `Promise.all`, `allSettled`, `resolve` or `reject`. */
export function* promise(position: string, method: string, [value]: Value[]): Task<Value> {
  attempt.position = position;
  if (method === "resolve") return value instanceof Settled ? value : new Settled(value);
  if (method === "reject") return reject(new Thrown(value, position));
  if (!Array.isArray(view(value))) {
    // A ticket holds no promise.
    const map = method === "all" ? "" : `.map(value=>({status:"fulfilled",value}))`;
    return new Settled(yield* apply(["[...", `]${map}`], [value], SHALLOW_COPY));
  }
  const results = (yield* items(position, value)).map(outcome);
  if (method === "allSettled") return new Settled(container(results.map(report)));
  const failure = results.find((result) => result instanceof Thrown);
  return failure ? reject(failure) : new Settled(container(results as Value[]));
}
