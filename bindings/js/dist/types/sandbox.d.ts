import type { Role } from "./messages.ts";
import type { Reply } from "./requests.ts";
/** Starts a thread ahead of need, unless one is idle. */
export declare function warmUp(): void;
/** One conversation's guest and realms. */
export declare class Sandbox {
    #private;
    constructor(timeZone: string, computeMs: number);
    /** Passes on one message of the worker protocol. Aborting `signal` ends the thread. */
    ask(role: Role, message: string, signal: AbortSignal): Promise<Reply>;
    /** Gives the thread back at the end of a turn. */
    release(): void;
}
