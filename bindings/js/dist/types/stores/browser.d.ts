import type { Store } from "../types.ts";
/** Keeps a conversation in IndexedDB, for one tab at a time. It needs HTTPS or localhost. */
export declare function browserStore(name: string): Store;
