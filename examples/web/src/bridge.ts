// The page's side of the bridge to examples/android. Both directions carry JSON text:
//   to the app    {"id", "method", "params"}, or {"id", "method": "cancel"}
//   to the page   {"id", "result"} or {"id", "error"}

declare global {
  interface Window {
    /** Added by the Android app; absent in a browser. */
    CoatcheckNative?: { post(message: string): void };
    coatcheckReply?: (message: string) => void;
  }
}

interface Reply {
  id: string;
  result?: unknown;
  error?: string;
}

export type Bridge = (method: string, params: object, signal?: AbortSignal) => Promise<unknown>;

export function openBridge(): Bridge | undefined {
  const native = window.CoatcheckNative;
  if (!native) return undefined;
  const waiting = new Map<string, (reply: Reply) => void>();
  window.coatcheckReply = (message) => {
    const reply = JSON.parse(message) as Reply;
    waiting.get(reply.id)?.(reply);
  };

  return (method, params, signal) =>
    new Promise((resolve, reject) => {
      // Random, so that a dialog left over from before a reload answers nothing.
      const id = crypto.randomUUID();
      const settle = ({ result, error }: Reply): void => {
        waiting.delete(id);
        if (error === undefined) resolve(result);
        else reject(new Error(error));
      };
      waiting.set(id, settle);
      signal?.addEventListener("abort", () => {
        settle({ id, error: "withdrawn" });
        native.post(JSON.stringify({ id, method: "cancel" }));
      });
      native.post(JSON.stringify({ id, method, params }));
    });
}
