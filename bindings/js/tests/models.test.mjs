import assert from "node:assert/strict";
import { test } from "node:test";
import { anthropic, openai } from "coatcheck";
import { completion, never, office, serve } from "./support.mjs";

const KEY = "sk-zqx-key";
const PROMPT = { system: "Be brief.", messages: [{ role: "user", content: "Hi" }] };
const rejection = (message) => ({ status: 400, body: { error: { message } } });

/** A model whose server answers with `respond(body, requests so far)`. */
async function connect(t, api, respond, options) {
  const requests = [];
  const url = await serve(t, (request, body) => {
    requests.push({ path: request.url, headers: request.headers, body: JSON.parse(body) });
    return respond(requests.at(-1).body, requests.length);
  });
  const model = api({ baseUrl: `${url}/v1/`, model: "m", apiKey: KEY, ...options });
  const ask = (more, signal = new AbortController().signal) => model({ ...PROMPT, ...more }, { signal });
  return { model, ask, requests };
}

test("an OpenAI-compatible server gets the prompt and the key", async (t) => {
  const { ask, requests } = await connect(t, openai, () => ({ body: completion("Hello") }), { extra: { seed: 1 } });
  assert.equal(await ask(), "Hello");
  assert.deepEqual([requests[0].path, requests[0].headers.authorization], ["/v1/chat/completions", `Bearer ${KEY}`]);
  const messages = [{ role: "system", content: "Be brief." }, ...PROMPT.messages];
  assert.deepEqual(requests[0].body, { model: "m", messages, seed: 1 });
});

test("Anthropic gets the prompt and the key, and its thinking blocks are skipped", async (t) => {
  const content = [{ type: "thinking", thinking: "```js\nreturn 1\n```" }, { type: "text", text: "Hello" }];
  const { ask, requests } = await connect(t, anthropic, () => ({ body: { content } }));
  assert.equal(await ask(), "Hello");
  assert.deepEqual([requests[0].path, requests[0].headers["x-api-key"]], ["/v1/messages", KEY]);
  assert.deepEqual(requests[0].body, { model: "m", ...PROMPT, max_tokens: 8192 });
});

test("code inside think tags is not the plan", async (t) => {
  const reply = "<think>```js\nreturn 1;\n```</think>\n```js\nreturn 2;\n```";
  const { model } = await connect(t, openai, () => ({ body: completion(reply) }));
  assert.equal((await (await office({ planner: model })).run()).answer, 2);
});

test("a reply that is cut off or malformed is an error", async (t) => {
  for (const [api, body, cause] of [
    [openai, completion("```js\nrun(", "length"), /cut off/],
    [anthropic, { stop_reason: "max_tokens", content: [] }, /cut off/],
    [openai, completion("```js\nreturn 1;\n```", "abort"), /ended the reply early/],
    [anthropic, { stop_reason: "pause_turn", content: [] }, /ended the reply early/],
    [openai, "<html>", /not JSON/],
    [openai, "null", /no text/],
    [anthropic, {}, /no text/],
  ]) {
    await assert.rejects((await connect(t, api, () => ({ body }))).ask(), cause);
  }
});

for (const refused of ["max_tokens", "max_completion_tokens"]) {
  test(`a server that rejects ${refused} works`, async (t) => {
    const respond = (body) => (refused in body ? rejection(`Unsupported parameter: ${refused}`) : { body: completion("ok") });
    const { ask, requests } = await connect(t, openai, respond, { maxTokens: 9 });
    assert.equal(await ask(), "ok");
    assert.equal(requests.at(-1).body.max_tokens ?? requests.at(-1).body.max_completion_tokens, 9);
  });
}

for (const taken of ["json_schema", "json_object", undefined]) {
  test(`a server whose best response format is ${taken} works`, async (t) => {
    const respond = (body) => (body.response_format?.type === taken ? { body: completion("{}") } : rejection("no"));
    assert.equal(await (await connect(t, openai, respond)).ask({ schema: { type: "object" } }), "{}");
  });
}

test("429 and 5xx are retried a few times, and too long a wait fails at once", async (t) => {
  const busy = (status, wait) => ({ status, headers: { "retry-after": wait } });
  const replies = [busy(429, "0"), busy(503, new Date(0).toUTCString()), { body: completion("ok") }];
  assert.equal(await (await connect(t, openai, (_, count) => replies[count - 1])).ask(), "ok");
  const down = await connect(t, openai, () => busy(502, "0"));
  await assert.rejects(down.ask(), /HTTP 502/);
  assert.equal(down.requests.length, 4);
  await assert.rejects((await connect(t, openai, () => busy(429, "3600"))).ask(), /3600 s, which is too long/);
});

test("a failure that can't pass is not retried", async (t) => {
  for (const [reply, cause] of [
    [{ status: 429, body: { error: { code: "insufficient_quota" } } }, /insufficient_quota/],
    [{ status: 503, headers: { "x-should-retry": "false" } }, /HTTP 503/],
    [rejection("Could not finish the message because max_tokens or model output limit was reached."), /cut off/],
  ]) {
    const { ask, requests } = await connect(t, openai, () => reply, { maxTokens: 9 });
    await assert.rejects(ask(), cause);
    assert.equal(requests.length, 1);
  }
});

test("no error holds the key, and no redirect is followed", async (t) => {
  const { ask } = await connect(t, openai, () => ({ status: 401, body: `Bad key ${KEY}` }));
  await assert.rejects(ask(), /HTTP 401: Bad key \[key\]$/);
  const moved = await connect(t, anthropic, () => ({ status: 307, headers: { location: "/elsewhere" } }));
  await assert.rejects(moved.ask(), /redirect/);
  assert.equal(moved.requests.length, 1);
});

test("a silent server is left at a stop or at the timeout", async (t) => {
  const controller = new AbortController();
  const { ask } = await connect(t, openai, () => (controller.abort(), never()));
  await assert.rejects(ask({}, controller.signal), /aborted/);
  await assert.rejects((await connect(t, openai, never, { timeoutMs: 50 })).ask(), /no reply from 127.*timeout/);
});
