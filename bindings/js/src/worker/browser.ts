import type { ToThread } from "../messages.ts";
import { serve } from "./serve.ts";

const listener = serve((message) => {
  postMessage(message);
});
addEventListener("message", (event: MessageEvent<ToThread>) => {
  listener(event.data);
});
