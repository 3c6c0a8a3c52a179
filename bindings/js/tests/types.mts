// Compiled against the installed package, and never run.

import { Conversation, Guard, openai, PARK, SKIP, type Status, tool } from "coatcheck";
import { fileStore } from "coatcheck/file-store";
import { z } from "zod";

const append = tool({
  input: z.object({ file: z.string(), times: z.number().default(1) }),
  output: z.object({ size: z.number() }),
  contract: {
    kind: "write",
    audience: async ({ file }) => [file.toLowerCase()],
    readers: (result: { owner: string }) => [result.owner],
    says: ({ file }) => `Add to ${file}?`,
    when: [{ absent: "file", kind: "write", harmless: true }],
    carries: ({ file }) => [{ name: file, readers: "user" }],
  },
  call: async ({ file, times }, { signal }) => (signal.aborted ? "" : file.repeat(times)),
});

const search = tool<{ query: string }>({ input: { type: "object" }, call: ({ query }) => query.length });

// @ts-expect-error -- The schema has no such field.
tool({ input: z.object({ file: z.string() }), call: ({ name }) => name });
// @ts-expect-error -- There is no such kind.
tool({ contract: { kind: "mail" }, call: () => null });

const conversation = await Conversation.create({
  tools: { append, search },
  planner: openai({ model: "any" }),
  store: fileStore("state.json"),
  onCard: (card) => card.reasons.every((reason) => reason.code === "always-ask"),
  onEvent: (event) => event.event === "step" && event.origins.join(),
});
export const status: Status = (await conversation.run("Go.")).status;
export async function typedAnswer(): Promise<number | string | undefined> {
  const result = await conversation.run("Count.", { answerSchema: z.object({ total: z.number() }) });
  return result.status === "ok" ? result.answer.total : result.card?.id;
}
await Conversation.create({ onCard: async ({ also: [next] }) => (next ? { approve: true, also: { [next.id]: SKIP } } : PARK) });
export const verdicts: string[] = (await Guard.create()).judge({ messages: [] }).map((call) => call.verdict);
