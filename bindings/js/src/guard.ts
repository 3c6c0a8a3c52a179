import { Handle, loadedCore } from "./core.ts";
import { checkOptions, CoatcheckError, type Kinds } from "./errors.ts";
import { computedKeys, type Contract } from "./tool.ts";
import type { AuditLine, Json, JsonObject } from "./types.ts";

export interface GuardOptions {
  /** By tool name. None is needed. */
  contracts?: Readonly<Record<string, Contract<unknown>>>;
  /** The user's own. */
  addresses?: readonly string[];
  /** Hosts that only the user or their organisation runs, such as "localhost" or "*.corp.example". */
  ownHosts?: readonly string[];
  /** "coding" has contracts for the built-in tools of coding agents. */
  include?: readonly "coding"[];
  mode?: "enforce" | "audit" | "off";
  /** Someone can be asked, so a doubtful call gets "ask" and not "refuse". */
  approvals?: boolean;
  /** The `state` of an earlier guard, to go on with its conversation. */
  state?: Json;
  /** Gets a line for each decision, before `judge` returns. */
  onAudit?: (line: AuditLine) => void;
}

/** Messages are those of OpenAI's chat or Responses API, or of Anthropic's. */
export interface GuardRequest {
  /** The whole history, as the model gets it. */
  messages?: readonly object[];
  /** Instead: only what came after the last request. */
  newMessages?: readonly object[];
  /** The system prompt, where it is not among the messages. */
  system?: string | readonly object[];
  /** What the user asked in this turn. With it, no message is taken as the user's. */
  userWords?: string;
  unattended?: boolean;
  /** Untrusted text came in some other way, such as memory. */
  untrusted?: boolean;
  /** These are a sub-agent's messages, and this guard is its parent's. */
  subagent?: boolean;
  /** The ids of calls that got a yes, so that their URLs may leave again. */
  approved?: readonly string[];
}

export interface JudgedCall {
  id: string;
  verdict: "allow" | "ask" | "refuse";
  /** Run the call with these, not with the model's. */
  arguments: JsonObject;
  urls: { url: string; class: "own-host" | "copied" | "repeated" | "next" | "user-words" | "composed" }[];
  reasons: Json[];
  /** For the user on "ask", and for the model, as the call's result, on "refuse". */
  message?: string;
}

const OPTIONS: Kinds<GuardOptions> = {
  contracts: "object",
  addresses: "array",
  ownHosts: "array",
  include: "array",
  mode: "string",
  approvals: "boolean",
  state: "object or null",
  onAudit: "function",
};
const REQUEST: Kinds<GuardRequest> = {
  messages: "array",
  newMessages: "array",
  system: "string or array",
  userWords: "string",
  unattended: "boolean",
  untrusted: "boolean",
  subagent: "boolean",
  approved: "array",
};

interface GuardReply {
  calls: JudgedCall[];
  text?: string;
  audit?: JsonObject[];
  error?: string;
}

/** Judges the tool calls of one conversation of an ordinary agent. It starts no worker. */
export class Guard {
  readonly #handle: Handle;
  readonly #onAudit: GuardOptions["onAudit"];

  static async create(options: GuardOptions = {}): Promise<Guard> {
    checkOptions("Guard.create", options, OPTIONS);
    const { state, onAudit, ownHosts, ...rest } = options;
    const settings = { ...rest, own_hosts: ownHosts };
    for (const [name, contract] of Object.entries(settings.contracts ?? {})) computedKeys(name, contract);
    return new Guard(new Handle(await loadedCore(), "guard", { options: settings, state }), onAudit);
  }

  private constructor(handle: Handle, onAudit: GuardOptions["onAudit"]) {
    if (!(handle instanceof Handle)) throw new CoatcheckError("use `await Guard.create(options)`, not `new`");
    this.#handle = handle;
    this.#onAudit = onAudit;
  }

  /** Judges each call that awaits its result. Throws for a malformed request: then run none of them. */
  judge(request: GuardRequest): JudgedCall[] {
    checkOptions("judge", request, REQUEST);
    const { newMessages, userWords, ...rest } = request;
    return this.#ask({ ...rest, new_messages: newMessages, user_words: userWords }).calls;
  }

  /** The model's answer in a form that is safe to show: no image loads, and composed URLs are inert. */
  safeText(answer: string): string {
    return this.#ask({ new_messages: [], answer }).text ?? "";
  }

  /** Versioned JSON. It holds the user's words and some URLs, so store it like the history. */
  get state(): Json {
    return this.#handle.call("state").head as Json;
  }

  /** Frees its memory now, and not when it is collected. */
  close(): void {
    this.#handle.close();
  }

  #ask(request: object): GuardReply {
    const reply = this.#handle.call("judge", {}, JSON.stringify(request)).head as GuardReply;
    for (const line of reply.audit ?? []) this.#onAudit?.({ time: new Date().toISOString(), ...line } as AuditLine);
    if (reply.error !== undefined) throw new CoatcheckError(reply.error);
    return reply;
  }
}
