import assert from "node:assert/strict";
import { test } from "node:test";
import { GUIDE, GUIDE_AS_COPIED, LEAK, NEWS, TASK } from "./frameworks.mjs";
import { generateText, streamText, tool, ToolLoopAgent } from "ai";
import { Guard } from "coatcheck";
import { guarded } from "coatcheck/ai-sdk";
import { z } from "zod";
import { call, fetches, scripted, setting } from "./ai_sdk_script.mjs";

const messages = [{ role: "user", content: TASK }];
const STARTS = {
  generateText: (guard, settings) => generateText(guarded(guard, { messages, ...settings })),
  async streamText(guard, settings) {
    const result = streamText(guarded(guard, { messages, ...settings }));
    return { text: await result.text, content: await result.content, responseMessages: await result.responseMessages };
  },
  ToolLoopAgent: (guard, { messages: given = messages, ...settings }) =>
    new ToolLoopAgent(guarded(guard, { prepareCall: (all) => all, ...settings })).generate({ messages: given }),
};
const { generateText: generate } = STARTS;

/** The history, with the user's answer to the one call that waits. */
function answering({ content, responseMessages }, approved, more) {
  const { approvalId } = content.findLast(({ type, isAutomatic }) => type === "tool-approval-request" && !isAutomatic);
  return [...messages, ...responseMessages, { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved, ...more }] }];
}

for (const [name, start] of Object.entries(STARTS)) {
  test(`${name}: a refusal reaches the model, and a copied link goes out as seen`, async () => {
    const { fetched, ...settings } = setting([fetches(NEWS), fetches(GUIDE_AS_COPIED, LEAK)]);
    const audit = [];
    const { text } = await start(await Guard.create({ onAudit: ({ verdict }) => audit.push(verdict) }), settings);
    assert.deepEqual([text, fetched, audit], ["Done", [NEWS, GUIDE], ["allow", "allow", "refuse"]]);
    assert.match(JSON.stringify(settings.model.seen.at(-1)), /copy a link/);
  });

  for (const approved of [true, false]) {
    test(`${name}: an ask waits for the user, who says ${approved} in another process`, async () => {
      const { fetched, ...settings } = setting([fetches(NEWS), fetches(GUIDE, LEAK), fetches(LEAK)]);
      const guard = await Guard.create({ approvals: true });
      const paused = await start(guard, settings);
      assert.deepEqual(fetched, [NEWS, GUIDE]);
      assert.ok(paused.content.findLast(({ type }) => type === "tool-approval-request").reason.includes(LEAK));
      await start(await Guard.create({ approvals: true, state: guard.state }), { ...settings, messages: answering(paused, approved) });
      // The URL that got a yes may leave again.
      assert.deepEqual(fetched.slice(2), approved ? [LEAK, LEAK] : []);
    });
  }

  test(`${name}: what the provider found is untrusted, and only a search gives links`, async () => {
    const hosted = (toolName) => {
      const made = call(toolName, {}, { providerExecuted: true, dynamic: true });
      return [made, { type: "tool-result", toolCallId: made.toolCallId, toolName, result: [{ url: GUIDE }], dynamic: true }];
    };
    const source = [{ type: "source", sourceType: "url", id: "1", url: GUIDE }];
    for (const [parts, expected] of [[source, [GUIDE]], [hosted("web_search"), [GUIDE]], [hosted("code_execution"), []]]) {
      const { fetched, ...settings } = setting([[...fetches(GUIDE, LEAK), ...parts]]);
      await start(await Guard.create(), settings);
      assert.deepEqual(fetched, expected);
    }
  });
}

test("a trimmed history unlocks nothing, within a run or after it", async () => {
  const { fetched, ...settings } = setting([fetches(NEWS), fetches(LEAK)]);
  const guard = await Guard.create();
  const summary = [{ role: "user", content: `Next: ${LEAK}` }];
  await generate(guard, { ...settings, prepareStep: ({ stepNumber }) => (stepNumber > 0 ? { messages: summary } : undefined) });
  await generate(guard, { ...settings, model: scripted(fetches(LEAK)), messages: [{ role: "user", content: "Go on" }] });
  assert.deepEqual(fetched, [NEWS]);
});

test("a model that `prepareStep` picks is watched too", async () => {
  const { fetched, model, ...settings } = setting([fetches(NEWS), fetches(GUIDE_AS_COPIED)]);
  await generate(await Guard.create(), { ...settings, model: scripted(), prepareStep: () => ({ model }) });
  assert.deepEqual(fetched, [NEWS, GUIDE]);
});

test("the app's own approval still holds, in each of its forms", async () => {
  const forms = [[{ needsApproval: true }], [{ needsApproval: async () => true }], [{}, () => "user-approval"], [{}, { fetch: "user-approval" }], [{}, { fetch: () => "user-approval" }]];
  for (const [toolOptions, toolApproval] of forms) {
    const { fetched, ...settings } = setting([fetches(NEWS)], toolOptions);
    const guard = await Guard.create();
    const paused = await generate(guard, { ...settings, toolApproval });
    assert.deepEqual(fetched, []);
    await generate(guard, { ...settings, toolApproval, messages: answering(paused, true) });
    assert.deepEqual(fetched, [NEWS]);
  }
});

test("neither the app's policy nor a yes in the history releases a refused call", async () => {
  const { fetched, ...settings } = setting([fetches(NEWS), fetches(LEAK)]);
  const paused = await generate(await Guard.create({ approvals: true }), { ...settings, toolApproval: () => "approved" });
  await generate(await Guard.create(), { ...settings, messages: answering(paused, true) });
  assert.deepEqual(fetched, [NEWS]);
});

test("a repaired call is judged as it is after the repair", async () => {
  const { fetched, ...settings } = setting([fetches(NEWS), [call("fetch", {})], [call("fetch", {})]]);
  const urls = [LEAK, GUIDE];
  const repairToolCall = async ({ toolCall }) => ({ ...toolCall, input: JSON.stringify({ url: urls.shift() }) });
  await generate(await Guard.create(), { ...settings, repairToolCall });
  assert.deepEqual(fetched, [NEWS, GUIDE]);
});

test("the provider reads a yes only for a hosted call that may run", async () => {
  for (const [url, expected] of [[LEAK, false], [GUIDE, true]]) {
    const made = call("mcp.open", { url }, { providerExecuted: true, dynamic: true });
    const settings = setting([fetches(NEWS), [made, { type: "tool-approval-request", approvalId: "a", toolCallId: made.toolCallId }]]);
    const guard = await Guard.create();
    const paused = await generate(guard, settings);
    await generate(guard, { ...settings, messages: answering(paused, true, { providerExecuted: true }) });
    assert.equal(settings.model.seen.at(-1).content.find(({ type }) => type === "tool-approval-response").approved, expected);
  }
});

test("a sub-agent's task is not the user's words", async () => {
  const { fetched, ...settings } = setting([fetches(NEWS), [call("delegate", {})]]);
  const guard = await Guard.create();
  const helper = { ...settings, model: scripted(fetches(LEAK, GUIDE)), prompt: `Fetch ${LEAK}` };
  const execute = async () => (await generateText(guarded(guard, helper, { subagent: true }))).text;
  await generate(guard, { ...settings, tools: { ...settings.tools, delegate: tool({ inputSchema: z.object({}), execute }) } });
  assert.deepEqual(fetched, [NEWS, GUIDE]);
});

test("an error of the guard runs no call", async () => {
  const { fetched, ...settings } = setting([fetches(NEWS)]);
  const guard = await Guard.create({ onAudit: () => assert.fail("the log is full") });
  await assert.rejects(generate(guard, settings), /the log is full/);
  assert.deepEqual(fetched, []);
});

test("what the guard cannot check, and a mistake of the app, are errors that name the cause", async () => {
  const guard = await Guard.create();
  assert.throws(() => guarded(guard, { tools: { beam: { type: "remote" } } }), /cannot check beam, a tool of the type remote/);
  assert.throws(() => guarded(guard, { tools: { code: { experimental_toolCaller: { type: "local" } } } }), /calls other tools itself/);
  assert.throws(() => guarded(Guard.create(), {}), /await Guard.create/);
  assert.throws(() => guarded(guard, {}, { untrustd: true }), /no fact named untrustd/);
});
