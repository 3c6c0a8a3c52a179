// One conversation in the core, with its store and its sandbox.

import { Handle, loadedCore } from "./core.ts";
import { CoatcheckError } from "./errors.ts";
import type { ConversationOptions } from "./options.ts";
import { askContract, askModel, callTool, DONE, failure, jsonReply, type Reply, type Request } from "./requests.ts";
import { Sandbox, warmUp } from "./sandbox.ts";
import { newSecret } from "./secret.ts";
import { checkedZone } from "./time_zone.ts";
import { concurrencyOf, describeTool, type Tool } from "./tool.ts";
import type { CallOptions, OpenStore } from "./types.ts";

/** What the core makes of a setup. */
interface Facts {
  compute_ms: number;
  value_bytes: number;
  /** By tool: the keywords of its input schema that are not checked. */
  unchecked: Record<string, string[]>;
}

interface Loaded {
  handle: Handle;
  facts: Facts;
  sandbox: Sandbox;
  /** Whether the store has the journal too. */
  journals: boolean;
}

function setupOf(options: ConversationOptions) {
  const { tools = {}, planner, reader = planner, permits = [], limits = {} } = options;
  const { addresses, instructions, readerInstructions } = options;
  return {
    ...{ permits, limits, addresses, instructions, readerInstructions },
    tools: Object.entries(tools).map(([name, definition]) => describeTool(name, definition)),
    timeZone: checkedZone(options.timeZone),
    readerConcurrency: concurrencyOf("the reader", reader),
    hasPlanner: Boolean(planner),
    canAsk: Boolean(options.onCard),
    saves: Boolean(options.store),
    progress: Boolean(options.onEvent ?? options.tracer),
    audits: Boolean(options.onAudit ?? options.tracer),
  };
}

export class Session {
  readonly #options: ConversationOptions;
  readonly #tools: Map<string, Tool<unknown>>;
  readonly #setup: ReturnType<typeof setupOf>;
  #loaded: Loaded | undefined;
  #closed = false;
  /** Undefined while the store is not locked. */
  #store: OpenStore | undefined;
  /** The state as it was last read or saved. */
  #state: string | undefined;
  /** The store has a journal that is no longer to be kept. */
  #oldJournal = false;

  constructor(options: ConversationOptions) {
    this.#options = options;
    this.#setup = setupOf(options);
    this.#tools = new Map(Object.entries(options.tools ?? {}));
  }

  get handle(): Handle {
    return this.#current.handle;
  }

  /** Whether `open` must be called before a turn. */
  get resting(): boolean {
    return this.#options.store !== undefined && !this.#store && !this.#closed;
  }

  get notices(): string[] {
    // A Standard Schema checks the rest itself.
    return Object.entries(this.#current.facts.unchecked)
      .filter(([name]) => !this.#tool(name).input?.["~standard"])
      .map(([name, keywords]) => `the schema of the tool ${name} has keywords that are not checked: ${JSON.stringify(keywords)}`);
  }

  get #current(): Loaded {
    if (!this.#loaded) throw new CoatcheckError("this conversation is not open");
    return this.#loaded;
  }

  /** Locks and reads the store. After a rest, another process may have gone on with the conversation. */
  async open(): Promise<void> {
    warmUp();
    const core = await loadedCore();
    const store = await this.#options.store?.open();
    try {
      const state = typeof store?.state === "string" ? store.state : undefined;
      // Otherwise the only journal is the one in memory, and it is still this state's.
      if (!this.#loaded || this.#loaded.journals || state !== this.#state) {
        const journals = this.#options.journal !== false && store?.saveJournal !== undefined;
        const kept = { key: store ? store.key : newSecret(), nonce: newSecret(), state, journals };
        const handle = new Handle(core, "conversation", { ...this.#setup, ...kept }, store?.journal ?? "");
        const facts = handle.call("facts").head as Facts;
        this.#loaded?.handle.close();
        this.#loaded = { handle, facts, journals, sandbox: new Sandbox(this.#setup.timeZone, facts.compute_ms) };
      }
      this.#oldJournal = !this.#loaded.journals && Boolean(store?.journal);
      this.#state = state;
      this.#store = store;
    } catch (error) {
      await store?.close?.();
      throw error;
    }
  }

  /** Gives the thread back. */
  endTurn(): void {
    this.#current.sandbox.release();
  }

  /** Gives up the store's lock. */
  async rest(): Promise<void> {
    const store = this.#store;
    this.#store = undefined;
    await store?.close?.();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.handle.close();
    await this.rest();
  }

  /** Never rejects: a failure is a reply. */
  async serve(request: Exclude<Request, { kind: "done" | "card" }>, body: string, options: CallOptions): Promise<Reply> {
    const { planner, reader = planner, delegate = reader } = this.#options;
    const { sandbox, facts } = this.#current;
    try {
      switch (request.kind) {
        case "guest":
        case "realm":
          return await sandbox.ask(request.kind, body, options.signal);
        case "model":
          return await askModel({ planner, reader, delegate }[request.role], request.prompt, options);
        case "tool":
          return jsonReply(await callTool(this.#tool(request.tool), request.arguments, options), facts.value_bytes);
        case "contract":
          return jsonReply(await askContract(this.#tool(request.tool), request), facts.value_bytes);
        case "drop":
          sandbox.dropGuest();
          return DONE;
        case "journal":
          await this.#locked().saveJournal?.(body, request.how);
          return DONE;
        case "save":
          await this.#save(body);
          return DONE;
      }
    } catch (error) {
      return failure(error);
    }
  }

  async #save(state: string): Promise<void> {
    const store = this.#locked();
    await store.save(state);
    this.#state = state;
    if (this.#oldJournal) await store.saveJournal?.("", "replace");
    this.#oldJournal = false;
  }

  #locked(): OpenStore {
    if (!this.#store) throw new Error("the store is closed");
    return this.#store;
  }

  #tool(name: string): Tool<unknown> {
    const found = this.#tools.get(name);
    if (!found) throw new Error(`there is no tool ${name}`);
    return found;
  }
}
