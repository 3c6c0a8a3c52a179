import { type Exchange } from "./exchange.ts";
export interface Frame {
    head: unknown;
    body: string;
}
declare class Instance {
    #private;
    constructor(exchange: Exchange);
    nextId(): number;
    send(head: object, body: string): Frame;
    free(id: number): void;
}
/** Starts to load the core, unless that has begun. After a failure, the next call tries again. */
export declare function loadedCore(): Promise<Instance>;
/** A conversation or a guard inside the core. It is freed by `close`, or else when it is collected. */
export declare class Handle {
    #private;
    constructor(instance: Instance, kind: "conversation" | "guard", setup: object, body?: string);
    call(method: string, fields?: object, body?: string): Frame;
    close(): void;
}
export {};
