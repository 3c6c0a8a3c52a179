// Compiled, not run.

import { Agent, Runner } from "@openai/agents";
import { generateText, tool, ToolLoopAgent } from "ai";
import { Guard } from "coatcheck";
import { guarded } from "coatcheck/ai-sdk";
import { guarded as guardedRunner } from "coatcheck/openai-agents";
import { z } from "zod";

const guard = await Guard.create();
const tools = { count: tool({ inputSchema: z.object({ url: z.string() }), execute: ({ url }) => url.length }) };

const { staticToolResults } = await generateText(
  guarded(guard, { model: "small", tools, prompt: "", prepareStep: ({ stepNumber }) => ({ temperature: stepNumber }) }),
);
export const count: number | undefined = staticToolResults[0]?.output;
export const agent = new ToolLoopAgent(guarded(guard, { model: "small", tools }, { untrusted: true }));

const runner: Runner = guardedRunner(guard, new Runner());
export const answer: string | undefined = (await runner.run(new Agent({ name: "Reader" }), "")).finalOutput;
