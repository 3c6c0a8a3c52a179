import type { Store } from "../types.ts";
export interface FileStoreOptions {
    /** At least 16 secret characters. Defaults to a key that is kept under XDG_STATE_HOME. */
    key?: string;
}
/** Keeps a conversation in a file that only its owner can read, for one process of this machine at a time. */
export declare function fileStore(file: string, options?: FileStoreOptions): Store;
