import assert from "node:assert/strict";
import { test } from "node:test";
import { office } from "./support.mjs";

const SPIN = `let n = 0; while (n >= 0) n = (n + 1) % 7;`;
const caught = (code) => `return [1].map(() => { try { ${code} } catch { return "caught"; } });`;

async function answerOf(plan, options) {
  const result = await (await office(options)).run(plan);
  assert.equal(result.status, "ok", result.text);
  return result.answer;
}

for (const [name, code, limits] of [
  ["an endless loop", SPIN, { compute_ms: 300 }],
  ["a regular expression that backtracks", `return /(a+)+$/.test("a".repeat(60) + "!");`, { compute_ms: 300 }],
  ["a built-in that never looks at the clock", `return [].lastIndexOf.call({ length: 2 ** 50 }, 1);`, { compute_ms: 300 }],
  ["many small objects", `const all = []; for (;;) all.push({ n: all.length });`, { compute_bytes: 16 << 20 }],
  ["one large string", `return "x".repeat(2 ** 29).length;`, {}],
  ["endless recursion", `const down = (n) => down(n + 1) + 1; return down(0);`, {}],
  ["recursion inside a built-in", `return JSON.parse("[".repeat(1e6));`, {}],
]) {
  test(`${name} meets a limit that the plan can't catch, and the next turn works`, async () => {
    const { run } = await office({ limits });
    assert.equal((await run(caught(code))).status, "LIMIT");
    assert.equal((await run(`return "ok";`)).answer, "ok");
    assert.equal(await answerOf(`return [1, 2].map((n) => n * 2).join();`), "2,4");
  });
}

for (const [name, limit, plan] of [
  ["plan_bytes", 100, `return "${"x".repeat(200)}";`],
  ["plan_depth", 200, `return ${"[".repeat(20_000)}${"]".repeat(20_000)};`],
  ["commands", 100, `const text = run("read", {}); while (text) if (text.length < 0) run("read", {});`],
  ["tool_calls", 1000, `for (;;) run("read", {});`],
  ["reader_questions", 100, `for (;;) extract("text", "What?");`],
  ["value_bytes", 1000, `return "x".repeat(2000);`],
  ["value_depth", 200, `let list = []; for (let i = 0; i < 300; i++) list = [list]; return list;`],
  ["turn_bytes", 100_000, `const all = []; for (;;) all.push(run("read", {}).repeat(1000));`],
  ["compute_ms", 300, `for (let n = 0; ; ) if (n) run("read", {});`],
]) {
  test(`past ${name}, the status is LIMIT and the text names it`, async () => {
    const { run } = await office({ limits: { [name]: limit }, reader: () => `{ "found": true, "answer": "a" }` });
    const { status, text } = await run(plan);
    assert.equal(status, "LIMIT");
    assert.match(text, new RegExp(name));
  });
}

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

test("a stop gets in between tools that never wait", async () => {
  let calls = 0;
  const call = () => (calls++, setImmediate(() => conversation.stop()), block(20));
  const { conversation, run } = await office({ tools: { busy: { contract: { kind: "read" }, call } } });
  assert.equal((await run(`run("busy", {});`.repeat(10))).status, "STOPPED");
  assert.equal(calls, 1);
});

test("memory and recursion below the limits work", async () => {
  assert.equal(await answerOf(`return "x".repeat(100e6).length;`), 100e6);
  assert.equal(await answerOf(`const down = (n) => (n ? down(n - 1) + 1 : 0); return down(1000);`), 1000);
});

test("a spinning plan blocks neither this thread nor another conversation, and stops on request", async () => {
  const { conversation, run } = await office({ limits: { compute_ms: 600_000 } });
  const spinning = run(SPIN);
  assert.equal(await answerOf(`return [1, 2].join("+");`), "1+2");
  conversation.stop();
  assert.equal((await spinning).status, "STOPPED");
  assert.equal((await run(`return [3, 4].join("+");`)).answer, "3+4");
});

test("each conversation's realms have its own time zone, whatever the machine's", async () => {
  const plan = `return [
    new Date("2026-01-15T12:00:00Z").getHours(),
    new Date("2026-07-15T12:00:00Z").getTimezoneOffset(),
    new Date(2026, 6, 15, 9).toISOString(),
    new Date("2026-01-15T09:00").toISOString(),
  ];`;
  const expected = {
    "America/New_York": [7, 240, "2026-07-15T13:00:00.000Z", "2026-01-15T14:00:00.000Z"],
    "Asia/Kolkata": [17, -330, "2026-07-15T03:30:00.000Z", "2026-01-15T03:30:00.000Z"],
    UTC: [12, 0, "2026-07-15T09:00:00.000Z", "2026-01-15T09:00:00.000Z"],
  };
  process.env.TZ = "Australia/Lord_Howe";
  for (const [timeZone, answer] of Object.entries(expected)) {
    assert.deepEqual(await answerOf(plan, { timeZone }), answer);
  }
});

test("TZ may hold a POSIX rule or a zone's file", async () => {
  const plan = `return ["2026-01-15T00:00Z", "2026-07-15T00:00Z"].map((time) => new Date(time).getHours());`;
  for (const [zone, hours] of [
    ["JST-9", [9, 9]],
    ["UTC+3", [21, 21]],
    ["CET-1CEST,M3.5.0,M10.5.0/3", [1, 2]],
    [":/usr/share/zoneinfo/Europe/Athens", [2, 3]],
  ]) {
    process.env.TZ = zone;
    assert.deepEqual(await answerOf(plan), hours);
  }
  await assert.rejects(office({ timeZone: "UTC+3" }), /not a time zone/);
});

test("realms write numbers and dates in English", async () => {
  const plan = `return [
    (-1234.5).toLocaleString("en-US", { style: "currency", currency: "EUR" }),
    [12345678901234567890n, 1.0005].toLocaleString(),
    new Date(1788591849000).toLocaleString("en-GB", { dateStyle: "full", timeStyle: "long" }),
    new Date(1788591849000).toLocaleTimeString("en-US", { timeZone: "America/Chicago" }),
  ];`;
  assert.deepEqual(await answerOf(plan, { timeZone: "Europe/Berlin" }), [
    "-€1,234.50",
    "12,345,678,901,234,567,890,1.001",
    "Saturday, 5 September 2026 at 09:04:09 CEST",
    "2:04:09 AM",
  ]);
});

test("realms match a schema's pattern as pydantic does", async () => {
  const input = { properties: { name: { pattern: String.raw`(?i)\A(?P<k>j\w+)\Z` }, sum: { multipleOf: 0.01 } } };
  const { run } = await office({ tools: { find: { contract: { kind: "read" }, input, call: async () => 1 } } });
  assert.equal((await run(`return run("find", { name: "José", sum: 1000000.19 });`)).answer, 1);
  assert.equal((await run(`return run("find", { name: "Jo sé" });`)).status, "BAD_ARGUMENTS");
});

test("realms have URL, and no two draw the same random numbers", async () => {
  const plan = `const url = new URL("../b?q=1", "https://Bücher.example/x/y/"); url.hash = "é"; return url.href;`;
  assert.equal(await answerOf(plan), "https://xn--bcher-kva.example/x/b?q=1#%C3%A9");
  assert.notEqual(await answerOf(`return Math.random();`), await answerOf(`return Math.random();`));
});

test("what a computation hides in a built-in does not reach one with a lower label", async () => {
  const { run } = await office();
  const hide = `[run("read", { name: "a" })].forEach((secret) => { [].map.__proto__.kept = secret; });`;
  const seek = `return [0].map(() => String([].map.kept))[0];`;
  assert.doesNotMatch((await run(hide + seek)).text, /zqx/);
  assert.equal(await answerOf(seek), "undefined");
});

test("the memory that a realm gets does not depend on what an earlier one used", async () => {
  const { run } = await office({ limits: { compute_bytes: 30 << 20 } });
  const outcomes = async (before) => {
    const statuses = [];
    for (let megabytes = 30; megabytes <= 36; megabytes++) {
      await run(`return Array.from({ length: ${before} }, () => "x".repeat(1 << 20)).length;`);
      statuses.push((await run(`return "x".repeat(${megabytes} << 20).length;`)).status);
    }
    return statuses;
  };
  assert.deepEqual(await outcomes(29), await outcomes(1));
});

test("a value's own key `limits` is only data", async () => {
  const tools = { get: { contract: { kind: "read" }, call: () => ({ n: 1, limits: { ms: 0, bytes: 0 } }) } };
  assert.deepEqual(await answerOf(`return Object.keys(run("get", {}));`, { tools }), ["n", "limits"]);
});

test("conversations that run at once get their own answers", async () => {
  const numbers = [1, 2, 3, 4, 5, 6];
  const answers = numbers.map((n) => {
    const tools = { own: { contract: { kind: "read" }, call: async () => n } };
    return answerOf(`let sum = 0; for (const i of [1, 2, 3]) sum += run("own", {}) * i; return sum;`, { tools });
  });
  assert.deepEqual(await Promise.all(answers), numbers.map((n) => n * 6));
});
