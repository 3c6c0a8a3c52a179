import { type Tool } from "./tool.ts";
import type { CallOptions, Card, Json, JsonObject, Model, Prompt, Result } from "./types.ts";
interface ContractRequest {
    kind: "contract";
    tool: string;
    key: "readers" | "audience" | "carries";
    arguments: JsonObject;
    result: Json;
}
export type Request = {
    kind: "done";
    result: Result;
} | {
    kind: "card";
    card: Card;
} | {
    kind: "tool";
    tool: string;
    arguments: JsonObject;
} | ContractRequest | {
    kind: "planner" | "reader";
    prompt: Prompt;
} | {
    kind: "guest" | "realm" | "save";
};
export interface Reply {
    form: "text" | "json" | "failure" | "limit";
    body: string;
}
export declare function failure(thrown: unknown): Reply;
/** Text far past the core's limit on a value is refused here, before it is copied and parsed. */
export declare function jsonReply(value: unknown, valueBytes: number): Reply;
export declare function askModel(model: Model | undefined, prompt: Prompt, options: CallOptions): Promise<Reply>;
export declare function callTool(tool: Tool<unknown>, args: JsonObject, options: CallOptions): Promise<unknown>;
export declare function askContract(tool: Tool<unknown>, request: ContractRequest): Promise<unknown>;
export {};
