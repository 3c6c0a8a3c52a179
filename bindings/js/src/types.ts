// The data that goes into a turn and comes out of it. The core defines its meaning.

import type { TokenUsage } from "./models/types.ts";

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
  | "MODEL_FAILED"
  | "WAITING";

interface Outcome {
  /** Store it with the answer, and give it back in an `Input`. */
  label: Json;
  /** Safe to show: the answer or why there is none, and what was skipped. */
  text: string;
  /** The calls that the user chose not to make. */
  skipped: { tool: string; arguments: JsonObject }[];
  /** The tokens of this `run` or `resume`. */
  usage: Record<ModelRole, TokenUsage>;
  /** For `WAITING`. */
  card?: Card;
  /** For a call that was `BLOCKED` with nobody to ask: the narrowest permits that would allow it, if any can. */
  permits?: Permit[];
}

/** `answer` is what the plan returned, as it is: it may hold untrusted text. */
export type Result<Answer = Json> = Outcome &
  ({ status: "ok"; answer: Answer } | { status: Exclude<Status, "ok">; answer: null });

export type ModelRole = "planner" | "reader" | "delegate";

/** What the user accepts in advance, with the keys of a configuration file. */
export interface Permit {
  tool: string;
  reasons: readonly ReasonCode[];
  /** All who see the call must be among these. */
  seen_by?: "anyone" | readonly string[];
  /** The tools whose results may be behind the reasons. */
  from?: readonly string[];
  /** Calls in a turn. Defaults to 100. */
  most?: number;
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
  | "written-by-delegate"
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
  /** The action, every value in full, then the reasons. Show it as text, never as HTML. */
  text: string;
  /** The arguments that a yes may reword. */
  editable: string[];
  /** The later calls of the plan that would raise a card. */
  also: Card[];
}

/** Yes, no, `SKIP` or `PARK`. */
export type Approval = boolean | "skip" | "park";

export type CardAnswer =
  | Approval
  | {
      approve: Approval;
      /** With a yes: the user's own values for some of the card's `editable` arguments. */
      arguments?: JsonObject | undefined;
      /** A yes or a skip for calls in the card's `also`, by their ids. */
      also?: Readonly<Record<string, true | "skip">> | undefined;
    };

export interface StepEvent {
  event: "step";
  ticket: number;
  op: "run" | "extract" | "delegate" | "compute";
  line: number;
  tool?: string;
  /** The call was not made. */
  skipped?: boolean;
  /** The step is in a delegate's plan. */
  delegate?: boolean;
  trusted: boolean;
  readers: "anyone" | "user" | "some";
  origins: string[];
}

/** `replayed` marks an event that a resume has from the journal. */
export type TurnEvent = { replayed?: boolean } & (
  | { event: "plan"; attempt: number; text: string; delegate?: boolean }
  | StepEvent
  | { event: "failure"; status: Status; line: number; text: string }
  | { event: "withdrawn"; id: string }
);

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
    | "attempts"
    | "delegations",
    number
  >
>;

/** Where a conversation is kept. */
export interface Store {
  /** Takes the store for one conversation. Rejects while another has it. Called again after a parked turn. */
  open(): Awaitable<OpenStore>;
}

export type JournalWrite = "append" | "commit" | "replace";

export interface OpenStore {
  /** A secret of at least 16 characters: the same at every opening, and kept apart from the state. */
  key: string;
  /** What `save` got last, if anything. */
  state?: string | undefined;
  /** Resolves once the state is durable. If it rejects, no effect starts. */
  save(state: string): Awaitable<void>;
  /** All that `saveJournal` has written, if anything. */
  journal?: string | undefined;
  /**
   * Adds lines of ASCII to the journal, or for "replace" puts them in its place in one step. Unless it is
   * "append", the whole journal must be durable when this resolves. Without it, no journal is kept.
   */
  saveJournal?(text: string, how: JournalWrite): Awaitable<void>;
  /** Lets another conversation open the store. */
  close?(): Awaitable<void>;
}
