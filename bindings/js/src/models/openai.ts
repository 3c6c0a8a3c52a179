import type { JsonObject, Model } from "../types.ts";
import { checkServer, cutOff, Endpoint, Rejection, type ServerOptions, textOf } from "./http.ts";

interface Completion {
  choices?: { finish_reason?: string; message?: { content?: unknown; refusal?: string | null } }[];
}

/** From the most exact to none. */
function formatsFor(schema: JsonObject | undefined): (object | undefined)[] {
  if (!schema) return [undefined];
  return [{ type: "json_schema", json_schema: { name: "reply", schema } }, { type: "json_object" }, undefined];
}

/**
 * A model on any server with OpenAI's chat completions API. Servers differ in the name of the token limit
 * and in the response formats that they take; a rejected request is sent again in the next form.
 */
export function openai(options: ServerOptions): Model {
  checkServer("openai", options);
  const { baseUrl = "https://api.openai.com/v1", apiKey, maxTokens } = options;
  const endpoint = new Endpoint(baseUrl, "/chat/completions", apiKey ? { authorization: `Bearer ${apiKey}` } : {}, options);
  let limitName = "max_tokens";

  return async (prompt, { signal }) => {
    const messages = [{ role: "system", content: prompt.system }, ...prompt.messages];
    const formats = formatsFor(prompt.schema);
    let completion: Completion | null | undefined;
    while (completion === undefined) {
      const sentLimit = limitName;
      try {
        const fields = { messages, [sentLimit]: maxTokens, response_format: formats[0] };
        completion = (await endpoint.post(fields, signal)) as Completion | null;
      } catch (error) {
        if (!(error instanceof Rejection) || ![400, 422, 500, 501].includes(error.status)) throw error;
        if (error.message.includes("output limit was reached")) throw cutOff();
        if (sentLimit === "max_tokens" && error.message.includes(sentLimit)) limitName = "max_completion_tokens";
        else if (formats.shift() === undefined) throw error;
      }
    }
    const choice = completion?.choices?.[0];
    const ending = choice?.finish_reason;
    if (ending === "length" || ending === "model_length") throw cutOff();
    if (["error", "abort", "insufficient_system_resource"].includes(ending ?? "")) throw new Error("the server ended the reply early");
    if (choice?.message?.refusal || ending === "content_filter") throw new Error("the model refused");
    return textOf(choice?.message?.content);
  };
}
