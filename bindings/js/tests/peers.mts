// Compiled against the libraries whose objects the package takes, and never run.

import type { Client } from "@modelcontextprotocol/client";
import type { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { trace } from "@opentelemetry/api";
import { Conversation, mcpTools } from "coatcheck";

export async function open(client: Client, old: OldClient): Promise<Conversation> {
  const tools = { ...(await mcpTools(client, { name: "new" })), ...(await mcpTools(old, { name: "old" })) };
  return Conversation.create({ tools, tracer: trace.getTracer("app") });
}
