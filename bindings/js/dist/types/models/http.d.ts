export interface ServerOptions {
    model: string;
    baseUrl?: string;
    apiKey?: string | undefined;
    /** The most tokens in a reply. A reply that is cut off is an error. */
    maxTokens?: number;
    /** For one request. Defaults to ten minutes. */
    timeoutMs?: number;
    headers?: Readonly<Record<string, string>>;
    /** More fields for each request, such as `temperature`. */
    extra?: Readonly<Record<string, unknown>>;
    fetch?: typeof fetch;
}
/** The server answered, and did not take the request. */
export declare class Rejection extends Error {
    readonly status: number;
    constructor(status: number, message: string);
}
export declare class Endpoint {
    #private;
    constructor(baseUrl: string, path: string, headers: Record<string, string>, options: ServerOptions);
    /** Returns the parsed reply. No error holds the key. */
    post(fields: object, signal: AbortSignal): Promise<unknown>;
}
/** The text parts of a message's content. Thinking and every other kind of part are skipped. */
export declare function textOf(content: unknown): string;
export declare function cutOff(): Error;
