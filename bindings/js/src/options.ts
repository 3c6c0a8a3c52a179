// What the app gives a conversation and its turns.

import type { Kinds } from "./errors.ts";
import type { JsonSchema, StandardSchema, Tools } from "./tool.ts";
import type { Tracer } from "./tracing.ts";
import type {
  AuditLine,
  Awaitable,
  CallOptions,
  Card,
  CardAnswer,
  Input,
  Json,
  Limits,
  Model,
  Permit,
  Store,
  TurnEvent,
} from "./types.ts";

export interface ConversationOptions {
  tools?: Tools;
  /** May be left out if every turn brings its plan. */
  planner?: Model;
  /** Defaults to the planner. */
  reader?: Model;
  /** Defaults to the reader. */
  delegate?: Model;
  /** The signal is aborted if the card is withdrawn or answered by its id. Without it, a card is `BLOCKED`. */
  onCard?: (card: Card, options: CallOptions) => Awaitable<CardAnswer>;
  /** The turn waits for a promise that it returns. */
  onEvent?: (event: TurnEvent) => unknown;
  /** Gets a line for each decision. The call waits for it, and does not happen if it throws. */
  onAudit?: (line: AuditLine) => unknown;
  /** Is told of keywords in a tool's JSON Schema that are not checked. Defaults to `console.warn`. */
  onNotice?: (text: string) => void;
  /** An OpenTelemetry tracer. Its spans hold no values. */
  tracer?: Tracer;
  permits?: readonly Permit[];
  /** The user's own. */
  addresses?: readonly string[];
  /** The app's words to the planner. */
  instructions?: string;
  readerInstructions?: string;
  /** An IANA name. Defaults to the machine's. */
  timeZone?: string;
  limits?: Limits;
  /** Keeps the conversation, and goes on with the one that is there. */
  store?: Store;
  /** `false` keeps no value in the store, and then a resume in another process is not exact. */
  journal?: boolean;
}

export interface TurnOptions<Answer> {
  /** Plans read them as `inputs.name`. A resume needs them again only if there is no journal. */
  inputs?: Readonly<Record<string, Input>>;
  /** Aborting it ends the turn as `STOPPED`. */
  signal?: AbortSignal;
  /** What the answer must fit. A resume in another process needs it again only to apply a Standard Schema. */
  answerSchema?: StandardSchema<Answer> | JsonSchema;
}

export interface RunOptions<Answer = Json> extends TurnOptions<Answer> {
  /** Nobody is there: the sentence does not count as the user's words, and a card is `BLOCKED`. */
  unattended?: boolean;
  /** The first attempt's plan, in place of asking the planner. */
  plan?: string;
}

export interface ResumeOptions<Answer = Json> extends TurnOptions<Answer> {
  /** The id of the waiting card that `answer` is for. */
  card?: string;
  answer?: CardAnswer;
  /** Steers the turn, and withdraws the waiting card. */
  note?: string;
}

export const OPTIONS: Kinds<ConversationOptions> = {
  tools: "object",
  planner: "function",
  reader: "function",
  delegate: "function",
  onCard: "function",
  onEvent: "function",
  onAudit: "function",
  onNotice: "function",
  tracer: "object",
  permits: "array",
  addresses: "array",
  instructions: "string",
  readerInstructions: "string",
  timeZone: "string",
  limits: "object",
  store: "object",
  journal: "boolean",
};

const TURN_OPTIONS = { inputs: "object", signal: "AbortSignal", answerSchema: "object or function" };
export const RUN_OPTIONS: Kinds<RunOptions> = { ...TURN_OPTIONS, unattended: "boolean", plan: "string" };
export const RESUME_OPTIONS: Kinds<ResumeOptions> = {
  ...TURN_OPTIONS,
  card: "string",
  answer: "boolean, string or object",
  note: "string",
};
