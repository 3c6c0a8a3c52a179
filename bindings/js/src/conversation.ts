import { Handle, loadedCore } from "./core.ts";
import { checkOptions, CoatcheckError, type Kinds } from "./errors.ts";
import { toJson } from "./json.ts";
import { askContract, askModel, callTool, failure, jsonReply, type Reply } from "./requests.ts";
import { Sandbox, warmUp } from "./sandbox.ts";
import { newSecret } from "./secret.ts";
import { checkedZone } from "./time_zone.ts";
import { describeTool, type Tool, type Tools } from "./tool.ts";
import { type Host, Turn } from "./turn.ts";
import type {
  AuditLine,
  Awaitable,
  CallOptions,
  Card,
  Input,
  Limits,
  Model,
  OpenStore,
  Result,
  Store,
  TurnEvent,
} from "./types.ts";

export interface ConversationOptions {
  tools?: Tools;
  /** May be left out if every turn brings its plan. */
  planner?: Model;
  /** Defaults to the planner. */
  reader?: Model;
  /** Only `true` approves. The signal is aborted if the card is withdrawn. Without it, a card is `BLOCKED`. */
  onCard?: (card: Card, options: CallOptions) => Awaitable<boolean>;
  /** The turn waits for a promise that it returns. */
  onEvent?: (event: TurnEvent) => unknown;
  /** Gets a line for each decision. The call waits for it, and does not happen if it throws. */
  onAudit?: (line: AuditLine) => unknown;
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
}

export interface ResumeOptions {
  /** Plans read them as `inputs.name`. They are never saved, so a reopened conversation needs them again. */
  inputs?: Readonly<Record<string, Input>>;
  /** Aborting it ends the turn as `STOPPED`. */
  signal?: AbortSignal;
}

export interface RunOptions extends ResumeOptions {
  /** Nobody is there: the sentence does not count as the user's words, and a card is `BLOCKED`. */
  unattended?: boolean;
  /** The first attempt's plan, in place of asking the planner. */
  plan?: string;
}

const OPTIONS: Kinds<ConversationOptions> = {
  tools: "object",
  planner: "function",
  reader: "function",
  onCard: "function",
  onEvent: "function",
  onAudit: "function",
  addresses: "array",
  instructions: "string",
  readerInstructions: "string",
  timeZone: "string",
  limits: "object",
  store: "object",
};
const RESUME_OPTIONS: Kinds<ResumeOptions> = { inputs: "object", signal: "AbortSignal" };
const RUN_OPTIONS: Kinds<RunOptions> = { ...RESUME_OPTIONS, unattended: "boolean", plan: "string" };

/** One user's conversation: a series of turns. Two conversations share no value, label or approval. */
export class Conversation {
  readonly #handle: Handle;
  readonly #options: ConversationOptions;
  readonly #tools: Map<string, Tool<unknown>>;
  readonly #sandbox: Sandbox;
  readonly #valueBytes: number;
  #store: OpenStore | undefined;
  #running: { turn: Turn; result: Promise<Result> } | undefined;

  /** Rejects for a bad option or contract, and for a state that is in use, cut short, edited or newer. */
  static async create(options: ConversationOptions = {}): Promise<Conversation> {
    checkOptions("Conversation.create", options, OPTIONS);
    const { tools = {}, onCard, onEvent, onAudit, store, limits = {} } = options;
    const { addresses, instructions, readerInstructions, timeZone } = options;

    warmUp();
    const core = await loadedCore();
    const setup = {
      tools: Object.entries(tools).map(([name, definition]) => describeTool(name, definition)),
      addresses,
      instructions,
      readerInstructions,
      timeZone: checkedZone(timeZone),
      limits,
      nonce: newSecret(),
      canAsk: Boolean(onCard),
      saves: Boolean(store),
      progress: Boolean(onEvent),
      audits: Boolean(onAudit),
    };
    const opened = await store?.open();
    try {
      const kept = { key: opened ? opened.key : newSecret(), saved: typeof opened?.state === "string" };
      const handle = new Handle(core, "conversation", { ...setup, ...kept }, opened?.state ?? "");
      return new Conversation(handle, options, setup.timeZone, opened);
    } catch (error) {
      await opened?.close?.();
      throw error;
    }
  }

  private constructor(handle: Handle, options: ConversationOptions, timeZone: string, store?: OpenStore) {
    if (!(handle instanceof Handle)) throw new CoatcheckError("use `await Conversation.create(options)`, not `new`");
    const limits = handle.call("limits").head as Required<Limits>;
    this.#handle = handle;
    this.#options = { ...options };
    this.#tools = new Map(Object.entries(options.tools ?? {}));
    this.#sandbox = new Sandbox(timeZone, limits.compute_ms);
    this.#valueBytes = limits.value_bytes;
    this.#store = store;
  }

  /**
   * Runs one turn to its end, and gives up any that could have been resumed. A refusal or a failed plan is
   * an ordinary result. If `onCard`, `onEvent` or `onAudit` throws, the turn stops and this rejects.
   */
  async run(sentence: string, options: RunOptions = {}): Promise<Result> {
    if (typeof sentence !== "string") throw new CoatcheckError("run takes the user's sentence, as a string");
    checkOptions("run", options, RUN_OPTIONS);
    const turn = { sentence, now: Date.now(), ...options };
    return this.#drive("begin", turn);
  }

  /** Whether the last turn was stopped, killed, or cut short by a model or a failed save. */
  get resumable(): boolean {
    return this.#handle.call("resumable").head === true;
  }

  /** Goes on with that turn, and repeats no effect unasked. */
  async resume(options: ResumeOptions = {}): Promise<Result> {
    checkOptions("resume", options, RESUME_OPTIONS);
    return this.#drive("resume", options);
  }

  /** Steers the running turn from its next command, and withdraws an open card. False if it is too late. */
  note(text: string): boolean {
    return this.#running?.turn.send("note", { note: text }) ?? false;
  }

  /** Ends the running turn, if there is one, as `STOPPED`. */
  stop(): void {
    this.#running?.turn.stop();
  }

  /** Answers the open card from outside `onCard`. False, with nothing released, for any other id. */
  answer(cardId: string, approve: boolean): boolean {
    return this.#running?.turn.send("answer", { card: cardId, approve }) ?? false;
  }

  /** Stops any turn, frees the conversation's values and releases its store. */
  async close(): Promise<void> {
    this.stop();
    await this.#running?.result.catch(() => undefined); // The caller of `run` gets that error.
    this.#handle.close();
    const store = this.#store;
    this.#store = undefined;
    await store?.close?.();
  }

  #drive(method: "begin" | "resume", { inputs = {}, signal, ...rest }: ResumeOptions): Promise<Result> {
    if (this.#running) throw new CoatcheckError("a turn is already running: wait for it, or send a note");
    for (const [name, input] of Object.entries(inputs)) {
      checkOptions(`the input ${name}`, input, { value: "any", label: "object or null" });
    }
    const { onCard, onEvent, onAudit } = this.#options;
    const turn = new Turn(this.#handle, { serve: this.#serve, onCard, onEvent, onAudit });
    turn.send(method, rest, toJson(inputs));
    const stop = turn.stop.bind(turn);
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);
    // Callbacks start only after `#running` is set, so that the first of them can stop or steer.
    const result = Promise.resolve()
      .then(() => turn.finish())
      .finally(() => {
        signal?.removeEventListener("abort", stop);
        this.#sandbox.release();
        this.#running = undefined;
      });
    this.#running = { turn, result };
    return result;
  }

  readonly #serve: Host["serve"] = async (request, body, options): Promise<Reply> => {
    const { planner, reader = planner } = this.#options;
    try {
      switch (request.kind) {
        case "guest":
        case "realm":
          return await this.#sandbox.ask(request.kind, body, options.signal);
        case "planner":
          return await askModel(planner, request.prompt, options);
        case "reader":
          return await askModel(reader, request.prompt, options);
        case "tool":
          return jsonReply(await callTool(this.#tool(request.tool), request.arguments, options), this.#valueBytes);
        case "contract":
          return jsonReply(await askContract(this.#tool(request.tool), request), this.#valueBytes);
        case "drop":
          this.#sandbox.dropGuest();
          return { form: "json", body: "null" };
        case "save":
          if (!this.#store) throw new Error("the store is closed");
          await this.#store.save(body);
          return { form: "json", body: "null" };
      }
    } catch (error) {
      return failure(error);
    }
  };

  #tool(name: string): Tool<unknown> {
    const found = this.#tools.get(name);
    if (!found) throw new Error(`there is no tool ${name}`);
    return found;
  }
}
