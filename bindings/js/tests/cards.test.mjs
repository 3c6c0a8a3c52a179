// Answers to cards, the contract keys that shape them, and permits.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PARK, SKIP } from "coatcheck";
import { BOB, never, office, planning, SEND_SECRET } from "./support.mjs";

const THREE = `const text = run("read", { name: "secret.txt" });
for (const n of [1, 2, 3]) run("send", { to: "${BOB}", body: n + " " + text });
return "sent";`;
const bodies = (sent) => sent.map((mail) => mail.body);

test("one answer rewords the first call, skips the second and releases the third", async () => {
  const cards = [];
  const { run, sent } = await office({
    onCard(card) {
      cards.push(card);
      return { approve: true, arguments: { body: "mine" }, also: { [card.also[0].id]: SKIP, [card.also[1].id]: true } };
    },
  });
  const result = await run(THREE);
  assert.deepEqual([result.status, cards.length, cards[0].editable], ["ok", 1, ["body"]]);
  assert.deepEqual(bodies(sent), ["mine", "3 zqx-4711"]);
  assert.deepEqual(result.skipped, [{ tool: "send", arguments: { to: BOB, body: "2 zqx-4711" } }]);
});

test("a plain yes or skip is for the first call alone", async () => {
  const answers = [true, SKIP, false];
  const { run, sent } = await office({ onCard: () => answers.shift() });
  assert.equal((await run(THREE)).status, "USER_SAID_NO");
  assert.deepEqual([bodies(sent), answers], [["1 zqx-4711"], []]);
});

for (const [answer, pattern] of [
  [{ approve: true, arguments: { to: "eve@evil.example" } }, /`to` can't be changed/],
  [{ approve: true, argumets: { body: "mine" } }, /argumets/],
  [{ approve: true, also: new Map() }, /Map/],
  [{ approve: true, also: { other: true } }, /no later call/],
  [{ approve: "yes" }, /approve/],
]) {
  test(`the answer ${JSON.stringify(answer)} is an error, and releases nothing`, async () => {
    const first = await office({ onCard: () => answer });
    await assert.rejects(first.run(SEND_SECRET), pattern);

    const shown = Promise.withResolvers();
    const second = await office({ onCard: (card) => (shown.resolve(card), never()) });
    const result = second.run(SEND_SECRET);
    const { id } = await shown.promise;
    assert.throws(() => second.conversation.answer(id, answer), pattern);
    assert.equal(second.conversation.openCard.id, id);
    assert.equal(second.conversation.answer(id, SKIP), true);
    assert.equal((await result).status, "ok");
    assert.deepEqual([first.sent, second.sent], [[], []]);
  });
}

test("a parked turn goes on with an answer to its card, once", async () => {
  const { conversation, run, sent } = await office({ onCard: () => PARK });
  const { status, card } = await run(SEND_SECRET);
  assert.deepEqual([status, conversation.openCard], ["WAITING", card]);
  await assert.rejects(conversation.resume({ card: "other", answer: true }), /not waiting/);
  await assert.rejects(conversation.resume({ answer: true }), /together/);
  await assert.rejects(conversation.resume({ card: card.id }), /together/);
  assert.equal((await conversation.resume()).card.id, card.id);
  assert.equal((await conversation.resume({ card: card.id, answer: true })).answer, "sent");
  await assert.rejects(conversation.resume({ card: card.id, answer: true }), /not waiting/);
  assert.deepEqual([bodies(sent), conversation.openCard], [["zqx-4711"], undefined]);
});

test("a parked turn goes on with a note", async () => {
  const { conversation, run, sent } = await office({ onCard: () => PARK, planner: planning(`return "as you wish";`) });
  await run(SEND_SECRET);
  assert.deepEqual([(await conversation.resume({ note: "Leave it." })).answer, sent], ["as you wish", []]);
});

test("`says` can be a function", async () => {
  const contract = { kind: "write", ask: true, says: async ({ id }) => `Delete file number ${id + 1}?` };
  const { run } = await office({ tools: { remove: { contract, call() {} } }, onCard: () => PARK });
  assert.match((await run(`run("remove", { id: 6 });`)).card.text, /^Delete file number 7\?\n/);
});

test("`harmless` and `when` decide whether untrusted text raises a card", async () => {
  const statusOf = async (contract, more = "") => {
    const { run } = await office({ tools: { tag: { contract, call() {} } } });
    return (await run(`run("tag", { name: run("read", {})${more} });`)).status;
  };
  const when = [{ absent: "share", kind: "write", harmless: true }];
  assert.equal(await statusOf({ kind: "write" }), "BLOCKED");
  assert.equal(await statusOf({ kind: "write", harmless: true }), "ok");
  assert.equal(await statusOf({ kind: "write", when }), "ok");
  assert.equal(await statusOf({ kind: "write", when }, ", share: true"), "BLOCKED");
  await assert.rejects(statusOf({ kind: "write", when: [{ ...when[0], says: () => "" }] }), /"says".*"when"/);
});

test("a blocked call names the permits that let it through", async () => {
  const { status, permits } = await (await office()).run(SEND_SECRET);
  assert.deepEqual([status, permits[0].tool, permits[0].from], ["BLOCKED", "send", ["read"]]);
  const { run, sent } = await office({ permits });
  assert.deepEqual([(await run(SEND_SECRET)).status, bodies(sent)], ["ok", ["zqx-4711"]]);
  await assert.rejects(office({ permits: [{ tool: "send", reasons: ["maybe-done"] }] }), /can't be permitted/);
});
