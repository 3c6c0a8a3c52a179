import assert from "node:assert/strict";
import { test } from "node:test";
import { anthropic, mcpResult, openai, PromptTooLong } from "coatcheck";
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
  const model = api({ baseUrl: `${url}/v1/`, model: "m", apiKey: KEY, maxWaitMs: 10, ...options });
  const ask = async (more, signal = new AbortController().signal) => (await model({ ...PROMPT, ...more }, { signal })).text;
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
  const system = [{ type: "text", text: "Be brief.", cache_control: { type: "ephemeral" } }];
  assert.deepEqual(requests[0].body, { model: "m", ...PROMPT, system, max_tokens: 8192 });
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
    [openai, "null", /no choices/],
    [anthropic, {}, /no content/],
    [openai, " ".repeat(17 << 20), /larger than 16 MiB/],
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
    const respond = (body) => (body.response_format?.type === taken ? { body: completion("{}") } : rejection("This response_format is unavailable"));
    const { ask, requests } = await connect(t, openai, respond);
    assert.equal(await ask({ schema: { type: "object" } }), "{}");
    const sent = requests.length;
    await ask({ schema: { type: "object" } });
    assert.equal(requests.length, sent + 1);
  });
}

test("429 and 5xx are retried a few times, and too long a wait fails at once", async (t) => {
  const busy = (status, wait) => ({ status, headers: { "retry-after": wait } });
  const replies = [busy(429, "0"), busy(503, new Date(0).toUTCString()), { body: completion("ok") }];
  assert.equal(await (await connect(t, openai, (_, count) => replies[count - 1])).ask(), "ok");
  const down = await connect(t, openai, () => busy(502, "0"));
  await assert.rejects(down.ask(), /HTTP 502/);
  assert.equal(down.requests.length, 5);
  await assert.rejects((await connect(t, openai, () => busy(429, "3600"))).ask(), /3600 s .* which is too long/);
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
  await assert.rejects(ask(), /HTTP 401: Bad key \[hidden\]$/);
  const moved = await connect(t, anthropic, () => ({ status: 307, headers: { location: "/elsewhere" } }));
  await assert.rejects(moved.ask(), /redirect/);
  assert.equal(moved.requests.length, 1);
});

test("a silent server is left at a stop or at the timeout", async (t) => {
  const controller = new AbortController();
  const { ask } = await connect(t, openai, () => (controller.abort(), never()));
  await assert.rejects(ask({}, controller.signal), /aborted/);
  await assert.rejects((await connect(t, openai, never, { timeoutMs: 50 })).ask(), /no reply in 0.1 s \(timeout/);
});

test("attachments go out, and usage comes back", async (t) => {
  const body = { ...completion("A cat"), usage: { prompt_tokens: 5, completion_tokens: 2 } };
  const { model, requests } = await connect(t, openai, () => ({ body }));
  const messages = [{ role: "user", content: "What?", attachments: [{ media_type: "image/png", data: "AA==" }] }];
  const reply = await model({ system: "", messages }, { signal: new AbortController().signal });
  assert.deepEqual(reply, { text: "A cat", usage: { input_tokens: 5, output_tokens: 2, cached_tokens: 0 } });
  assert.equal(requests[0].body.messages[0].content[0].image_url.url, "data:image/png;base64,AA==");
});

test("a prompt that is too long is sent once", async (t) => {
  const { ask, requests } = await connect(t, openai, () => rejection("prompt is too long"));
  await assert.rejects(ask({ schema: {} }), PromptTooLong);
  assert.equal(requests.length, 1);
});

test("eight questions are open at once, and no more", async (t) => {
  const held = [];
  const respond = () =>
    new Promise((resolve) => {
      if (held.push(resolve) < 8) return;
      const arrived = requests.length;
      setTimeout(() => held.splice(0).forEach((send) => send({ body: completion(`${requests.length - arrived}`) })), 20);
    });
  const { ask, model, requests } = await connect(t, openai, respond);
  assert.deepEqual(await Promise.all(Array.from({ length: 24 }, () => ask())), Array(24).fill("0"));
  assert.equal(model.concurrency, 8);
});

test("a 429 holds back every question, and a stop ends them all", async (t) => {
  const controller = new AbortController();
  const respond = () => (setTimeout(() => controller.abort(), 200), { status: 429, headers: { "retry-after": "3600" } });
  const { ask, requests } = await connect(t, openai, respond, { concurrency: 1, maxWaitMs: 7_200_000 });
  await Promise.all([1, 2, 3].map(() => assert.rejects(ask({}, controller.signal), /aborted/)));
  assert.equal(requests.length, 1);
});

test("the time limit of Node's own fetch does not end a request", async (t) => {
  const slow = () => new Promise((resolve) => setTimeout(resolve, 2500, { body: completion("ok") }));
  const url = await serve(t, slow);
  const { ask } = await connect(t, openai, slow);
  const key = Symbol.for("undici.globalDispatcher.1");
  new Headers(); // Node loads its fetch, and so the dispatcher, on first use.
  const usual = globalThis[key];
  globalThis[key] = new usual.constructor({ headersTimeout: 1 });
  t.after(() => (globalThis[key] = usual));
  const plain = assert.rejects(fetch(url), ({ cause }) => cause.code === "UND_ERR_HEADERS_TIMEOUT");
  assert.equal(await ask(), "ok");
  await plain;
});

test("an MCP result becomes the value that the command makes of it", async () => {
  const content = ["1", "2"].map((text) => ({ type: "text", text }));
  assert.equal(await mcpResult({ content }), "1\n2");
  assert.deepEqual(await mcpResult({ content }, { contract: { kind: "read", parse: "json" } }), [1, 2]);
  await assert.rejects(mcpResult({ content, isError: true }), { message: "1\n2" });
});
