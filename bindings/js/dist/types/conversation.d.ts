import { type Tools } from "./tool.ts";
import type { AuditLine, Awaitable, CallOptions, Card, Input, Limits, Model, Result, Store, TurnEvent } from "./types.ts";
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
/** One user's conversation: a series of turns. Two conversations share no value, label or approval. */
export declare class Conversation {
    #private;
    /** Rejects for a bad option or contract, and for a state that is in use, cut short, edited or newer. */
    static create(options?: ConversationOptions): Promise<Conversation>;
    private constructor();
    /**
     * Runs one turn to its end, and gives up any that could have been resumed. A refusal or a failed plan is
     * an ordinary result. If `onCard`, `onEvent` or `onAudit` throws, the turn stops and this rejects.
     */
    run(sentence: string, options?: RunOptions): Promise<Result>;
    /** Whether the last turn was stopped, killed, or cut short by a model or a failed save. */
    get resumable(): boolean;
    /** Goes on with that turn, and repeats no effect unasked. */
    resume(options?: ResumeOptions): Promise<Result>;
    /** Steers the running turn from its next command, and withdraws an open card. False if it is too late. */
    note(text: string): boolean;
    /** Ends the running turn, if there is one, as `STOPPED`. */
    stop(): void;
    /** Answers the open card from outside `onCard`. False, with nothing released, for any other id. */
    answer(cardId: string, approve: boolean): boolean;
    /** Stops any turn, frees the conversation's values and releases its store. */
    close(): Promise<void>;
}
