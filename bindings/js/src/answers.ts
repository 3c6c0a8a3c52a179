// Answers to cards, and the final answer of a turn.

import { checkOptions } from "./errors.ts";
import { toJson } from "./json.ts";
import type { JsonSchema, StandardSchema } from "./tool.ts";
import type { CardAnswer, Result } from "./types.ts";

/** The call is not made, and the plan goes on. */
export const SKIP = "skip";
/** The turn ends as `WAITING`, and any process that opens its store can answer the card. */
export const PARK = "park";

/** An answer as the core takes it. A misspelt `arguments` must not send the words that it was to replace. */
export function wholeAnswer(answer: CardAnswer): unknown {
  if (typeof answer !== "object") return { approve: answer };
  checkOptions("an answer", answer, { approve: "boolean or string", arguments: "object", also: "object" });
  return JSON.parse(toJson(answer));
}

/** What `onCard` returned, where anything that is not meant as an answer is a no. */
export function answerIn(returned: unknown): CardAnswer {
  const meant = returned === true || returned === SKIP || returned === PARK || "approve" in Object(returned);
  return meant && (returned as CardAnswer);
}

/** Applies what a Standard Schema adds to the JSON Schema that the core has checked. */
export async function parseAnswer(result: Result, schema?: StandardSchema | JsonSchema): Promise<Result<unknown>> {
  const standard = schema?.["~standard"];
  if (!standard || result.status !== "ok") return result;
  const outcome = await standard.validate(result.answer);
  if (!outcome.issues) return { ...result, answer: outcome.value };
  // The issues may quote the answer, and `text` must be safe to show.
  const text = `The plan ran to its end, but the app's schema refused its answer, which was:\n${result.text}`;
  return { ...result, status: "COMPUTE_FAILED", answer: null, text };
}
