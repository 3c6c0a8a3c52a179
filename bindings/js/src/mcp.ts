// Tools from a connected client of the official MCP SDK, with their contracts and pins.

import { updatePins } from "#platform";
import READY_MADE from "#ready-made";
import { loadedCore } from "./core.ts";
import { checkOptions, CoatcheckError, type Kinds } from "./errors.ts";
import { mcpResult } from "./models/mcp.ts";
import { type Contract, type JsonSchema, type Tool, type Tools } from "./tool.ts";
import type { JsonObject } from "./types.ts";

const MOST_PAGES = 1000;

interface Described {
  name: string;
  description?: string | undefined;
  inputSchema?: object | undefined;
  outputSchema?: object | undefined;
}

/** The `Client` of `@modelcontextprotocol/client`, or of `@modelcontextprotocol/sdk`. */
export interface McpClient {
  listTools(params?: { cursor?: string }): Promise<{ tools: Described[]; nextCursor?: string | undefined }>;
  callTool(params: { name: string; arguments: JsonObject }, ...options: never[]): Promise<unknown>;
}

/** A tool that differs from its pin. Both definitions are the server's words: show them as text. */
export interface PinChange {
  tool: string;
  /** Null if the tool is new. */
  pinned: JsonObject | null;
  offered: JsonObject;
}

export interface McpOptions {
  /** Your name for the server, under which its tools are pinned. */
  name: string;
  /** Names of ready-made contracts, such as "filesystem". */
  include?: readonly string[];
  /** By the tool's name, prefix included. Each takes the place of a ready-made one. */
  contracts?: Readonly<Record<string, Contract>>;
  /** Goes before the name of each tool. */
  prefix?: string;
  /** How many plain reads of one tool may be open at once. Defaults to 8. */
  concurrency?: number;
  /** For one call. Defaults to five minutes. */
  timeoutMs?: number;
  /** Where pins are kept: a file in Node, by default under XDG_STATE_HOME; a name in IndexedDB in a browser. */
  pins?: string;
  /** Tools whose changed description or schema the user has seen and accepts. */
  accept?: readonly string[];
  /** Gets a line, safe to print, for each tool that is left out. Defaults to `console.warn`. */
  onNotice?: (text: string, change?: PinChange) => void;
}

const OPTIONS: Kinds<McpOptions> = {
  name: "string",
  include: "array",
  contracts: "object",
  prefix: "string",
  concurrency: "number",
  timeoutMs: "number",
  pins: "string",
  accept: "array",
  onNotice: "function",
};

interface LeftOut {
  tool: string;
  text: string;
  change?: Omit<PinChange, "tool">;
}

/** The ready-made contracts of one server, by tool. */
export function readyMade(name: string): Record<string, Contract> {
  const found = Object.hasOwn(READY_MADE, name) && READY_MADE[name];
  if (found) return structuredClone(found);
  throw new CoatcheckError(`there are no contracts named "${name}": give one of ${Object.keys(READY_MADE).join(", ")}`);
}

function contractsOf({ include = [], contracts = {}, prefix = "" }: McpOptions): Map<string, Contract> {
  const all = new Map<string, Contract>();
  for (const [name, contract] of include.flatMap((file) => Object.entries(readyMade(file)))) {
    if (all.has(prefix + name)) throw new CoatcheckError(`two included files have a contract for ${name}`);
    all.set(prefix + name, contract);
  }
  return new Map([...all, ...Object.entries(contracts)]);
}

/** Of two tools with one name, the first counts. A cursor that repeats ends the list. */
async function listAll(client: McpClient): Promise<Described[]> {
  const tools = new Map<string, Described>();
  const cursors = new Set<string>();
  for (let page = await client.listTools(); cursors.size < MOST_PAGES; ) {
    for (const { name, description, inputSchema, outputSchema } of page.tools) {
      if (!tools.has(name)) tools.set(name, { name, description, inputSchema, outputSchema });
    }
    const cursor = page.nextCursor;
    if (typeof cursor !== "string" || cursors.has(cursor)) return [...tools.values()];
    cursors.add(cursor);
    page = await client.listTools({ cursor });
  }
  throw new CoatcheckError(`the server's list of tools has more than ${String(MOST_PAGES)} pages`);
}

function toolOf(client: McpClient, described: Described, contract: Contract | undefined, options: McpOptions): Tool {
  const { name, description = "", inputSchema, outputSchema } = described;
  const { concurrency = 8, timeoutMs: timeout = 300_000 } = options;
  const promised = { ...(contract && { contract }), ...(outputSchema && { outputSchema }) };
  return {
    description,
    concurrency,
    ...(contract && { contract }),
    ...(inputSchema && { input: inputSchema as JsonSchema }),
    ...(outputSchema && { output: outputSchema as JsonSchema }),
    async call(args, { signal }) {
      // Version 1 of the SDK takes a schema for the result before the options.
      const rest = "getProtocolEra" in client ? [{ signal, timeout }] : [undefined, { signal, timeout }];
      return mcpResult(await client.callTool({ name, arguments: args }, ...(rest as never[])), promised);
    },
  };
}

/**
 * The server's tools, less those that differ from their pins. Descriptions and schemas reach the planner, so
 * they are pinned on first use. The client stays the app's to close.
 */
export async function mcpTools(client: McpClient, options: McpOptions): Promise<Tools> {
  checkOptions("mcpTools", options, OPTIONS);
  const { name: server, prefix = "", accept = [], onNotice } = options;
  if (!server) throw new CoatcheckError(`mcpTools needs a "name" for the server, under which its tools are pinned`);
  const contracts = contractsOf(options);
  const [core, listed] = await Promise.all([loadedCore(), listAll(client)]);
  const tools = new Map<string, Tool>();
  for (const each of listed) tools.set(prefix + each.name, toolOf(client, each, contracts.get(prefix + each.name), options));
  const unknown = accept.find((name) => !tools.has(name));
  if (unknown !== undefined) throw new CoatcheckError(`${server} has no tool named ${unknown} to accept`);

  let leftOut: LeftOut[] = [];
  await updatePins(options.pins, (text, place) => {
    const request = { method: "pins", server, prefix, accept, place, tools: listed, exists: text !== undefined };
    const { head, body } = core.send(request, text ?? "");
    leftOut = head as LeftOut[];
    return body;
  });
  for (const { tool, text, change } of leftOut) {
    tools.delete(tool);
    if (onNotice) onNotice(text, change && { tool, ...change });
    else console.warn(text);
  }
  return Object.fromEntries(tools);
}
