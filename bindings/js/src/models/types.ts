// A model, what it is asked and what it replies.

import type { Awaitable, CallOptions, JsonObject } from "../types.ts";

/** An image or a PDF, which a model gets as a file and not as text. */
export interface Attachment {
  /** Such as "image/png" or "application/pdf". */
  media_type: string;
  /** In base64. */
  data: string;
}

/** One question to a model. Models are never offered tools. */
export interface Prompt {
  system: string;
  /** They alternate, and the user is first and last. */
  messages: { role: "user" | "assistant"; content: string; attachments?: Attachment[] }[];
  /** The JSON Schema of the whole reply. Only a hint: the core checks the reply itself. */
  schema?: JsonObject;
}

/** What one reply cost, as far as the server says. */
export interface TokenUsage {
  /** The whole prompt, `cached_tokens` included. */
  input_tokens: number;
  output_tokens: number;
  /** The part of the prompt that was read from the server's cache. */
  cached_tokens: number;
}

export interface ModelReply {
  text: string;
  usage?: Partial<TokenUsage>;
}

/** Throws `PromptTooLong` for a prompt that does not fit. Any other error ends the turn as `MODEL_FAILED`. */
export interface Model {
  (prompt: Prompt, options: CallOptions): Awaitable<string | ModelReply>;
  /** How many questions may be open at once. Defaults to 1. */
  concurrency?: number;
}
