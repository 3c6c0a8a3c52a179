// What differs in a browser. Bundlers find the worker by this exact form of `new Worker`.

import type { FromThread, Port, PortListener } from "../messages.ts";

export { updatePins } from "../stores/browser.ts";

/** Resolves after the tasks that are waiting. A timer would take a second or more in a hidden tab. */
export function nextTask(): Promise<unknown> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
}

export async function readAsset(url: URL): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url.href} gave HTTP ${String(response.status)}`);
  return response.arrayBuffer();
}

export function startThread(listener: PortListener): Port {
  const worker = new Worker(new URL("./browser-worker.js", import.meta.url), { type: "module" });
  worker.onmessage = (event: MessageEvent<FromThread>) => {
    listener.message(event.data);
  };
  worker.onerror = (event) => {
    listener.error(event.message || "browser-worker.js did not load: is it served, and allowed by worker-src?");
  };
  return {
    post: (message) => {
      worker.postMessage(message);
    },
    unref: () => undefined,
    terminate: worker.terminate.bind(worker),
  };
}
