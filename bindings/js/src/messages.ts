// What the page's thread and a sandbox thread say to each other.

export interface Assets {
  quickjs: WebAssembly.Module;
  lower: WebAssembly.Module;
  /** Only for its URL parser, in an instance of the realms' own. */
  core: WebAssembly.Module;
  /** Images (worker/image.ts). */
  guest: ArrayBuffer;
  realm: ArrayBuffer;
}

/** Comes with a turn's first request. */
export interface Lease {
  timeZone: string;
  /** Another conversation had the thread, so every instance must be replaced. */
  renew: boolean;
}

export type Role = "guest" | "realm";

/**
 * The assets come first, and are answered with "ready". A request is answered with the worker's reply.
 * "drop" replaces the guest's instances, and has no answer.
 */
export type ToThread = Assets | "drop" | [role: Role, message: string, lease: Lease | undefined];

/** After an error the thread has dropped that role's instances, and can go on. */
export type FromThread = string | { error: string };

/** A thread, as Node and browsers both offer one. */
export interface Port {
  post(message: ToThread): void;
  /** Lets the process exit while the thread lives. */
  unref(): void;
  terminate(): void;
}

export interface PortListener {
  message(message: FromThread): void;
  error(text: string): void;
}
