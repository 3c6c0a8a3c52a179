import type { Model } from "../types.ts";
import { type ServerOptions } from "./http.ts";
/** A model on a server with Anthropic's messages API. `baseUrl` may end in /v1 or not. */
export declare function anthropic(options: ServerOptions): Model;
