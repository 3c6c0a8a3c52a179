import type { Handle } from "./core.ts";
import type { Reply, Request } from "./requests.ts";
import type { AuditLine, Awaitable, CallOptions, Card, Result, TurnEvent } from "./types.ts";
/** The parts of the app that a turn talks to. */
export interface Host {
    /** Never rejects: a failure is a reply. */
    serve(request: Exclude<Request, {
        kind: "done" | "card";
    }>, body: string, options: CallOptions): Promise<Reply>;
    onCard?: ((card: Card, options: CallOptions) => Awaitable<boolean>) | undefined;
    onEvent?: ((event: TurnEvent) => unknown) | undefined;
    onAudit?: ((line: AuditLine) => unknown) | undefined;
}
/**
 * One running turn: it serves the core's requests, one at a time, until the result. A note or a stop can
 * come at any moment, also from inside a callback, and replace the open request. The work on a replaced
 * request is aborted and left behind; the core ignores its reply.
 */
export declare class Turn {
    #private;
    constructor(handle: Handle, host: Host, method: "begin" | "resume", fields: object);
    /** Calls the core, and returns whether it took the call. */
    send(method: string, fields?: object, body?: string): boolean;
    stop(): void;
    finish(): Promise<Result>;
}
