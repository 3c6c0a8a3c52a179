import type { Model } from "../types.ts";
import { type ServerOptions } from "./http.ts";
/**
 * A model on any server with OpenAI's chat completions API. Servers differ in the name of the token limit
 * and in the response formats that they take; a rejected request is sent again in the next form.
 */
export declare function openai(options: ServerOptions): Model;
