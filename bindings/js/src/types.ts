// The data that goes into a turn and comes out of it. The core defines its meaning.

export type * from "./models/types.ts";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export type Awaitable<T> = T | PromiseLike<T>;

export interface CallOptions {
  /** Aborted when the answer is no longer wanted. What is returned after that is dropped. */
  readonly signal: AbortSignal;
}

export type Status =
  | "ok"
  | "PLAN_SYNTAX"
  | "PLAN_UNSUPPORTED"
  | "UNKNOWN_TOOL"
  | "BAD_ARGUMENTS"
  | "COMPUTE_FAILED"
  | "TOOL_FAILED"
  | "READER_NO_ANSWER"
  | "RESULT_GONE"
  | "LIMIT"
  | "USER_SAID_NO"
  | "BLOCKED"
  | "STOPPED"
  | "MODEL_FAILED";

export interface Result {
  status: Status;
  /** What the plan returned, as it is: it may hold untrusted text. Null unless the status is ok. */
  answer: Json;
  /** Store it with the answer, and give it back in an `Input`. */
  label: Json;
  /** Safe to show: the answer, or why there is none. */
  text: string;
}

/** A value that the app attaches to a turn. */
export interface Input {
  value: unknown;
  /** The `label` of an earlier result, or `{ trusted, readers }`. Without one: untrusted, and the user's alone. */
  label?: Json;
}

export type ReasonCode =
  | "untrusted-recipient"
  | "hidden-document"
  | "picked-by-untrusted"
  | "reader-text"
  | "untrusted-argument"
  | "decided-by-untrusted"
  | "composed-url"
  | "undeclared-tool"
  | "always-ask"
  | "maybe-done";

export interface Reason {
  code: ReasonCode;
  /** Empty when the reason is about the whole call. */
  argument: string;
  /** Names for display, which may hold untrusted text. */
  origins: string[];
}

/** The one question about a call. A yes releases exactly this call, once. */
export interface Card {
  id: string;
  tool: string;
  arguments: JsonObject;
  reasons: Reason[];
  /** A sentence, then every argument in full with its origins. Show it as text, never as HTML. */
  text: string;
}

export interface StepEvent {
  event: "step";
  ticket: number;
  op: "run" | "extract" | "compute";
  line: number;
  tool?: string;
  /** The effect had already happened, and was not repeated. */
  skipped?: boolean;
  trusted: boolean;
  readers: "anyone" | "user" | "some";
  origins: string[];
}

export type TurnEvent =
  | { event: "plan"; attempt: number; text: string }
  | StepEvent
  | { event: "failure"; status: Status; line: number; text: string }
  | { event: "withdrawn"; id: string };

/** One decision, with its time. It holds no values. */
export interface AuditLine extends JsonObject {
  time: string;
  tool: string;
  verdict: string;
}

/** Past one of these, an attempt ends as `LIMIT`. */
export type Limits = Partial<
  Record<
    | "plan_bytes"
    | "plan_depth"
    | "commands"
    | "tool_calls"
    | "reader_questions"
    | "value_bytes"
    | "value_depth"
    | "compute_ms"
    | "compute_bytes"
    | "turn_bytes"
    | "attempts",
    number
  >
>;

/** Where a conversation is kept. */
export interface Store {
  /** Takes the store for one conversation. Rejects while another has it. */
  open(): Awaitable<OpenStore>;
}

export interface OpenStore {
  /** A secret of at least 16 characters: the same at every opening, and kept apart from the state. */
  key: string;
  /** What `save` got last, if anything. */
  state?: string | undefined;
  /** Resolves once the state is durable. If it rejects, no effect starts. */
  save(state: string): Awaitable<void>;
  /** Lets another conversation open the store. */
  close?(): Awaitable<void>;
}
