// What differs in Node.

import { readFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import type { FromThread, Port, PortListener } from "../messages.ts";

export { setImmediate as nextTask } from "node:timers/promises";
export { updatePins } from "../stores/pins_file.ts";

export function readAsset(url: URL): Promise<ArrayBuffer> {
  // An asynchronous read takes several trips to the thread pool, and so longer than this one blocks.
  const { buffer, byteOffset, length } = readFileSync(url);
  return Promise.resolve(length === buffer.byteLength ? buffer : buffer.slice(byteOffset, byteOffset + length));
}

export function startThread(listener: PortListener): Port {
  const worker = new Worker(new URL("./node-worker.cjs", import.meta.url), { env: {}, execArgv: [] });
  worker.on("message", (message: FromThread) => {
    listener.message(message);
  });
  worker.on("error", (error: Error) => {
    listener.error(error.message);
  });
  return {
    post: worker.postMessage.bind(worker),
    unref: worker.unref.bind(worker),
    terminate: () => void worker.terminate(),
  };
}
