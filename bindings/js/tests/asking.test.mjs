// What a turn asks of models and tools: roles, files, tokens, and requests side by side.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { mcpResult, PromptTooLong } from "coatcheck";
import { z } from "zod";
import { never, office, planning } from "./support.mjs";

const found = (answer) => JSON.stringify({ found: true, answer });
const NUMBERS = [1, 2, 3, 4, 5, 6, 7, 8, 9];
const READ_ALL = `return [${NUMBERS}].map((n) => run("get", { n }));`;
const ASK_ALL = `const text = run("read", {}); return [${NUMBERS}].map((n) => extract(text, "Number " + n + "?"));`;

/** Each call waits until `width` are open, or were before. `most` is how many were open at once. */
function crowd(width, answer) {
  const full = Promise.withResolvers();
  let open = 0;
  const serve = async (request) => {
    serve.most = Math.max(serve.most ?? 0, ++open);
    if (open >= width) full.resolve();
    await full.promise.then(() => sleep(5));
    open--;
    return answer(request);
  };
  return serve;
}

for (const concurrency of [undefined, 3]) {
  const width = concurrency ?? 1;
  const numberIn = ({ messages }) => /Number (\d)/.exec(messages[0].content)[1];

  test(`with a concurrency of ${concurrency}, reads and questions run ${width} at a time and keep their order`, async () => {
    const call = crowd(width, ({ n }) => n);
    const reader = Object.assign(crowd(width, (prompt) => found(numberIn(prompt))), { concurrency });
    const { run } = await office({ reader, tools: { get: { contract: { kind: "read" }, call, concurrency } } });
    assert.deepEqual((await run(READ_ALL)).answer, NUMBERS);
    assert.deepEqual((await run(ASK_ALL)).answer, NUMBERS.map(String));
    assert.deepEqual([call.most, reader.most], [width, width]);
  });
}

test("a stop aborts every open request", async () => {
  const signals = [];
  const call = (_, { signal }) => (signals.push(signal) === 4 && conversation.stop(), never());
  const { conversation, run } = await office({ tools: { get: { contract: { kind: "read" }, call, concurrency: 4 } } });
  assert.equal((await run(READ_ALL)).status, "STOPPED");
  assert.deepEqual(signals.map((signal) => signal.aborted), [true, true, true, true]);
});

test("a result counts tokens by role, and a delegate has its own model", async () => {
  const replying = (text, usage) => () => ({ text, usage });
  const plan = `const text = run("read", {}); return [extract(text, "A?"), extract(text, "B?"), delegate(text, "Do it.")];`;
  const { run } = await office({
    planner: replying(planning(plan)(), { input_tokens: 100, output_tokens: 20, cached_tokens: 90 }),
    reader: replying(found("a"), { input_tokens: 7, output_tokens: NaN }),
    delegate: replying(planning(`return "done";`)(), { output_tokens: 3 }),
  });
  const { answer, usage } = await run();
  assert.deepEqual(answer, ["a", "a", "done"]);
  assert.deepEqual(usage, {
    planner: { input_tokens: 100, output_tokens: 20, cached_tokens: 90 },
    reader: { input_tokens: 14, output_tokens: 0, cached_tokens: 0 },
    delegate: { input_tokens: 0, output_tokens: 3, cached_tokens: 0 },
  });
});

test("an image reaches the reader as a file", async () => {
  const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const call = () => mcpResult({ content: [{ type: "image", mimeType: "image/png", data }] });
  let message;
  const reader = ({ messages }) => (([message] = messages), found("a dot"));
  const { run } = await office({ reader, tools: { photo: { contract: { kind: "read" }, call } } });
  assert.equal((await run(`return extract(run("photo", {}), "What is it?");`)).answer, "a dot");
  assert.deepEqual(message.attachments, [{ media_type: "image/png", data }]);
  assert.ok(!message.content.includes(data));
});

test("a document that is too long for the reader fails the plan, and the next plan finishes the turn", async () => {
  let asked = 0;
  const reader = () => (asked++, Promise.reject(new PromptTooLong("too long")));
  const planner = planning(`return extract(run("read", {}), "What?");`, `return "in parts";`);
  const { run } = await office({ planner, reader, limits: { attempts: 2 } });
  assert.deepEqual([(await run()).answer, asked], ["in parts", 1]);
});

test("with no planner, a failed plan has its own status", async () => {
  const { run } = await office({ limits: { attempts: 4 } });
  assert.equal((await run(`run("absent", {});`)).status, "UNKNOWN_TOOL");
  await assert.rejects(run(), /a planner or a plan/);
});

test("the answer must fit its schema, whose defaults and refinements apply", async () => {
  const answerSchema = z.object({ total: z.number().refine((n) => n !== 13), unit: z.string().default("kg") });
  const prompts = [];
  const next = planning(`return { total: "two" };`, `return { total: 2 };`);
  const { run } = await office({ planner: (prompt) => (prompts.push(prompt), next()), limits: { attempts: 2 } });
  assert.deepEqual((await run(undefined, { answerSchema })).answer, { total: 2, unit: "kg" });
  assert.match(JSON.stringify(prompts[0]), /total.*number/);
  const refused = await run(`return { total: 13 };`, { answerSchema });
  assert.deepEqual([refused.status, refused.answer], ["COMPUTE_FAILED", null]);
  assert.equal((await (await office()).run(`return 1;`, { answerSchema: { type: "string" } })).status, "COMPUTE_FAILED");
});

test("a keyword that is not checked is named when the tool is loaded", async () => {
  const notices = [];
  const tools = { find: { input: { properties: { name: { type: "string", maxWords: 3 } } }, call() {} } };
  await office({ tools, onNotice: (text) => notices.push(text) });
  assert.equal(notices.length, 1);
  assert.match(notices[0], /find.*maxWords/);
});
