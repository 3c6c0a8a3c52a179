export { Conversation, type ConversationOptions, type ResumeOptions, type RunOptions } from "./conversation.ts";
export { CoatcheckError } from "./errors.ts";
export { Guard, type GuardOptions, type GuardRequest, type JudgedCall } from "./guard.ts";
export { anthropic } from "./models/anthropic.ts";
export type { ServerOptions } from "./models/http.ts";
export { openai } from "./models/openai.ts";
export { browserStore } from "./stores/browser.ts";
export { type Contract, type JsonSchema, type Readers, type StandardSchema, tool, type Tool, type Tools } from "./tool.ts";
export type * from "./types.ts";
