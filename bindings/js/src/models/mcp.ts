import { loadedCore } from "../core.ts";
import { toJson } from "../json.ts";
import type { Contract } from "../tool.ts";
import type { Json } from "../types.ts";

/**
 * The value for a plan in the result of an MCP tool call, as the command makes it. Return it from a tool's
 * `call`. Rejects with the tool's own words if the result is a failure.
 */
export async function mcpResult(result: unknown, tool: { contract?: Contract<never>; outputSchema?: object } = {}): Promise<Json> {
  const { contract, outputSchema } = tool;
  return (await loadedCore()).send({ method: "mcp", contract, outputSchema }, toJson(result)).head as Json;
}
