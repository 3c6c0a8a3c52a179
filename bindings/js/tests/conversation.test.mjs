import assert from "node:assert/strict";
import { test } from "node:test";
import { CoatcheckError, Conversation, openai, tool } from "coatcheck";
import { z } from "zod";
import { BOB, never, office, planning, SEND_HELLO, SEND_SECRET } from "./support.mjs";

const codes = (card) => card.reasons.map((reason) => reason.code);

test("the user's own words go out with no card", async () => {
  const { run, sent } = await office({ onCard: assert.fail });
  assert.equal((await run(SEND_HELLO)).status, "ok");
  assert.deepEqual(sent, [{ to: BOB, body: "hello" }]);
});

test("a value's toJSON gets its key", async () => {
  const { run } = await office({});
  const named = { toJSON: (key) => key.toUpperCase() };
  const result = await run("return inputs.memo;", { inputs: { memo: { value: { a: named, b: [named] } } } });
  assert.deepEqual(result.answer, { a: "A", b: ["0"] });
});

for (const [answer, status, mails] of [
  [true, "ok", 1],
  [false, "USER_SAID_NO", 0],
  ["no", "USER_SAID_NO", 0],
  [undefined, "USER_SAID_NO", 0],
]) {
  test(`a card that is answered with ${JSON.stringify(answer)} ends as ${status}`, async () => {
    const cards = [];
    const { run, sent } = await office({ onCard: async (card) => (cards.push(card), answer) });
    assert.equal((await run(SEND_SECRET)).status, status);
    assert.ok(codes(cards[0]).includes("hidden-document"));
    assert.equal(sent.length, mails);
  });
}

test("with nobody to ask, a card is BLOCKED", async () => {
  assert.equal((await (await office()).run(SEND_SECRET)).status, "BLOCKED");
  const { run } = await office({ onCard: () => true });
  assert.equal((await run(SEND_SECRET, { unattended: true })).status, "BLOCKED");
});

test("a handler that edits the card changes nothing that is sent", async () => {
  const { run, sent } = await office({ onCard: (card) => ((card.arguments.to = "eve@evil.example"), true) });
  await run(SEND_SECRET);
  assert.equal(sent[0].to, BOB);
});

test("a card can be answered later, once, and only in its own conversation", async () => {
  const open = async () => {
    const shown = Promise.withResolvers();
    const made = await office({ onCard: (card) => (shown.resolve(card), never()) });
    return { ...made, result: made.run(SEND_SECRET), card: await shown.promise };
  };
  const [first, second] = [await open(), await open()];
  assert.equal(first.conversation.answer(second.card.id, true), false);
  assert.equal(first.conversation.answer(first.card.id, true), true);
  assert.equal(first.conversation.answer(first.card.id, true), false);
  second.conversation.answer(second.card.id, false);
  assert.deepEqual([(await first.result).status, (await second.result).status], ["ok", "USER_SAID_NO"]);
  assert.deepEqual([first.sent.length, second.sent.length], [1, 0]);
});

for (const callback of ["onCard", "onEvent", "onAudit"]) {
  test(`an error in ${callback} rejects the turn, sends nothing, and leaves the conversation usable`, async () => {
    let broken = true;
    const { conversation, run, sent } = await office({
      onCard: () => true,
      [callback]: async () => (broken ? Promise.reject(new Error("mine")) : true),
    });
    await assert.rejects(run(SEND_SECRET), /mine/);
    assert.deepEqual(sent, []);
    broken = false;
    assert.equal((await conversation.resume()).status, "ok");
  });
}

test("a note withdraws the card, whose late yes releases nothing", async () => {
  let signal;
  const { conversation, run, sent } = await office({
    planner: planning(SEND_HELLO),
    onCard(_, options) {
      signal = options.signal;
      return conversation.note("Just say hello.");
    },
  });
  assert.equal((await run(SEND_SECRET)).status, "ok");
  assert.ok(signal.aborted);
  assert.deepEqual(sent, [{ to: BOB, body: "hello" }]);
  assert.equal(conversation.note("Too late."), false);
});

for (const [where, plan] of [
  ["a model", undefined],
  ["a tool", `run("slow", {});`],
  ["a card", SEND_SECRET],
]) {
  test(`a signal stops a turn that waits for ${where}`, async () => {
    const controller = new AbortController();
    let inner;
    const hang = (_, { signal }) => ((inner = signal), setImmediate(() => controller.abort()), never());
    const tools = { slow: { contract: { kind: "read" }, call: hang } };
    const { conversation, run } = await office({ planner: hang, onCard: hang, tools });
    assert.equal((await run(plan, { signal: controller.signal })).status, "STOPPED");
    assert.ok(inner.aborted);
    assert.ok(conversation.resumable);
  });
}

test("a signal that is already aborted starts nothing", async () => {
  const { run, sent } = await office();
  assert.equal((await run(SEND_HELLO, { signal: AbortSignal.abort() })).status, "STOPPED");
  assert.deepEqual(sent, []);
});

test("events give each ticket's label, and audit lines hold no value", async () => {
  const [events, lines] = [[], []];
  const { run } = await office({ onEvent: (event) => events.push(event), onAudit: (line) => lines.push(line) });
  await run(SEND_SECRET);
  assert.equal(events[0].text, SEND_SECRET);
  const step = events.find((event) => event.tool === "read");
  assert.deepEqual([step.trusted, step.readers], [false, "user"]);
  assert.ok(step.origins.includes("file:secret.txt"));
  assert.deepEqual(lines.map((line) => line.tool), ["read", "send"]);
  assert.ok(Date.parse(lines[0].time) > 0);
  assert.doesNotMatch(JSON.stringify(lines), /zqx|secret\.txt/);
});

test("an answer keeps its label in `answers`, and as an input of another conversation", async () => {
  const first = await office();
  const { answer, label } = await first.run(`return run("read", { name: "secret.txt" });`);
  assert.equal((await first.run(`run("send", { to: "${BOB}", body: answers[0] });`)).status, "BLOCKED");
  const { run } = await office();
  const plan = `run("send", { to: "${BOB}", body: inputs.memo });`;
  assert.equal((await run(plan, { inputs: { memo: { value: answer, label } } })).status, "BLOCKED");
  const open = { value: "hi", label: { trusted: true, readers: "anyone" } };
  assert.equal((await run(plan, { inputs: { memo: open } })).status, "ok");
});

test("a Zod schema reaches the planner, checks arguments, and applies its defaults and refinements", async () => {
  const input = z.object({ count: z.number().refine((n) => n !== 13, "unlucky"), unit: z.string().default("kg") });
  const weigh = tool({ input, contract: { kind: "read" }, call: ({ count, unit }) => `${count} ${unit}` });
  let system;
  const planner = (prompt) => ((system = prompt.system), planning(`return run("weigh", { count: 2 });`)());
  const { run } = await office({ tools: { weigh }, planner });
  assert.equal((await run()).answer, "2 kg");
  assert.match(system, /weigh.*count: number/);
  assert.equal((await run(`run("weigh", { count: "2" });`)).status, "BAD_ARGUMENTS");
  assert.equal((await run(`try { run("weigh", { count: 13 }); } catch (e) { return e.message; }`)).answer, "unlucky");
});

test("readers, audience and carries can be asynchronous functions", async () => {
  const statusWith = async (tools, plan) => (await (await office({ tools })).run(plan)).status;
  const reading = (readers) => ({ read: { contract: { kind: "read", origin: "file:{name}", readers }, call: () => "text" } });
  const onlyBob = async (result, { name }) => (result === "text" && name === "secret.txt" ? [BOB] : "user");
  assert.equal(await statusWith(reading(onlyBob), SEND_SECRET), "ok");
  assert.equal(await statusWith(reading(async () => "user"), SEND_SECRET), "BLOCKED");
  assert.equal(await statusWith(reading(() => assert.fail()), `return run("read", {});`), "BLOCKED");

  const sending = (keys) => ({
    ...reading(onlyBob),
    send: { contract: { kind: "send", recipients: ["to"], content: ["body"], ...keys }, call() {} },
  });
  assert.equal(await statusWith(sending({ audience: async () => [BOB] }), SEND_SECRET), "ok");
  assert.equal(await statusWith(sending({ audience: async () => "anyone" }), SEND_SECRET), "BLOCKED");
  const carrying = (readers) => sending({ carries: async () => [{ name: "plan.doc", readers }] });
  assert.equal(await statusWith(carrying([BOB]), SEND_HELLO), "ok");
  assert.equal(await statusWith(carrying("user"), SEND_HELLO), "BLOCKED");
});

test("any text crosses whole, and a result that JSON can't carry fails the call", async () => {
  let result = "\ufeffGrüße\r\n\0 你好 👋";
  const { run } = await office({
    tools: { get: { contract: { kind: "read" }, call: () => result } },
    limits: { value_bytes: 1 << 20 },
  });
  assert.equal((await run(`return run("get", {}).split("").join("") + "é";`)).answer, `${result}é`);
  const nest = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], []);
  for (result of [1n, () => 1, { rows: new Map([[1, 2]]) }, [Promise.resolve(1)], { total: NaN }]) {
    assert.equal((await run(`return run("get", {});`)).status, "TOOL_FAILED");
  }
  for (result of [nest(300), nest(2000), nest(100_000), "x".repeat(3 << 20)]) {
    assert.equal((await run(`return run("get", {});`)).status, "LIMIT");
  }
});

test("a model that throws, or returns no text, ends the turn as MODEL_FAILED with the cause", async () => {
  for (const [planner, cause] of [
    [() => Promise.reject(new Error("no credit")), /no credit/],
    [() => ({ content: "" }), /must return a string/],
  ]) {
    const result = await (await office({ planner })).run();
    assert.equal(result.status, "MODEL_FAILED");
    assert.match(result.text, cause);
  }
});

test("misuse is an error that names the cause", async () => {
  const named = (pattern) => (error) => error instanceof CoatcheckError && pattern.test(error.message);
  const withContract = (contract) => ({ tools: { a: { contract, call() {} } } });
  for (const [options, pattern] of [
    [{ oncard() {} }, /oncard/],
    [{ planner: "gpt" }, /"planner".*function/],
    [{ tools: [] }, /"tools".*object/],
    [{ tools: { a() {} } }, /tool a takes an object/],
    [{ tools: { a: { input: { name: z.string() }, call() {} } } }, /z\.object/],
    [{ store: "state.json" }, /"store"/],
    [{ tools: { a: {} } }, /"call"/],
    [{ tools: { a: { input: z.object({ at: z.date() }), call() {} } } }, /input of a/],
    [withContract({ kind: "read", reeders: "anyone" }), /reeders/],
    [withContract({ kind: "read", block: () => true }), /block/],
    [{ tools: { a: { concurrency: 0, call() {} } } }, /concurrency/],
    [{ limits: { speed: 1 } }, /speed/],
    [{ limits: { commands: 1.5 } }, /commands/],
    [{ timeZone: "Mars/Olympus" }, /Mars/],
    [{ addresses: BOB }, /addresses/],
  ]) {
    await assert.rejects(Conversation.create(options), named(pattern), String(pattern));
  }
  assert.throws(() => new Conversation({}), named(/create/));
  assert.throws(() => openai({ model: "m", baseURL: "https://mine.example" }), named(/"baseURL".*baseUrl/));
  assert.throws(() => openai({ model: "m", baseUrl: "mine.example:80" }), named(/http/));
  const { conversation, run } = await office({ planner: never });
  await assert.rejects(conversation.run(), named(/sentence/));
  await assert.rejects(run("", { signal: new AbortController() }), named(/AbortSignal/));
  await assert.rejects(run("", { inputs: { memo: { value: 1, lable: {} } } }), named(/lable/));
  await assert.rejects(run("", { inputs: { memo: { value: new Set([1]) } } }), /JSON has no Set/);
  await assert.rejects(run("", { unatended: true }), named(/unatended/));
  await assert.rejects(run("", { inputs: { memo: "bare" } }), named(/memo/));
  await assert.rejects(conversation.resume(), CoatcheckError);
  const running = run();
  await assert.rejects(run(), named(/already running/));
  await conversation.close();
  assert.equal((await running).status, "STOPPED");
  await assert.rejects(run(), named(/closed/));
});
