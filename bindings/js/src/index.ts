export { Conversation, type ConversationOptions, type ResumeOptions, type RunOptions } from "./conversation.ts";
export { CoatcheckError, PromptTooLong } from "./errors.ts";
export { Guard, type GuardOptions, type GuardRequest, type JudgedCall } from "./guard.ts";
export { mcpResult } from "./models/mcp.ts";
export { anthropic, openai, type ServerModel, type ServerOptions } from "./models/servers.ts";
export { browserStore } from "./stores/browser.ts";
export { type Contract, type JsonSchema, type Readers, type StandardSchema, tool, type Tool, type Tools } from "./tool.ts";
export type * from "./types.ts";
