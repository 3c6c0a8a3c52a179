import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { PARK } from "coatcheck";
import { fileStore } from "coatcheck/file-store";
import { office, planning, SEND_HELLO, SEND_SECRET } from "./support.mjs";

const folder = mkdtempSync(join(tmpdir(), "coatcheck-journal-"));
process.env.XDG_STATE_HOME = join(folder, "home");
after(() => rmSync(folder, { recursive: true }));

const child = (program, ...args) => spawnSync(process.execPath, [join(import.meta.dirname, program), ...args], { encoding: "utf8" });
const bodies = (sent) => sent.map((mail) => mail.body);
const parking = (path, options) => office({ store: fileStore(path), onCard: () => PARK, ...options });
const unread = { read: { contract: { kind: "read", origin: "file:{name}" }, call: assert.fail } };

test("a process that is killed inside any call resumes to the calls and the answer of an unbroken run", () => {
  const play = (killAt) => {
    const place = mkdtempSync(join(folder, "job-"));
    const first = child("paying.mjs", place, killAt);
    assert.equal(first.signal, killAt ? "SIGKILL" : null, first.stderr);
    const last = killAt ? child("paying.mjs", place, 0) : first;
    return { ...JSON.parse(last.stdout), paid: readFileSync(join(place, "paid"), "utf8") };
  };
  const whole = play(0);
  assert.deepEqual(whole, { answer: "2 paid", doubts: 0, paid: "rent 10\nrent 10\n" });
  // The calls are a list, then a question and a payment for each bill.
  for (const [killAt, doubts] of [[1, 0], [2, 0], [3, 1], [4, 0], [5, 1]]) {
    assert.deepEqual(play(killAt), { ...whole, doubts }, `killed in call ${killAt}`);
  }
});

test("a parked turn holds no lock, and of two conversations that say yes, one sends", async () => {
  const path = join(folder, "parked.json");
  const first = await parking(path);
  const { card } = await first.run(SEND_HELLO + SEND_SECRET);
  assert.doesNotMatch(readFileSync(`${path}.journal`, "latin1"), /zqx/);
  assert.equal(statSync(`${path}.journal`).mode & 0o777, 0o600);

  const second = await parking(path, { tools: unread });
  assert.deepEqual(second.conversation.openCard, card);
  const yes = { card: card.id, answer: true };
  await assert.rejects(first.conversation.resume(yes), /in use/);
  assert.equal((await second.conversation.resume(yes)).answer, "sent");
  await second.conversation.close();
  await assert.rejects(first.conversation.resume(yes), /not waiting/);
  assert.deepEqual([bodies(first.sent), bodies(second.sent)], [["hello"], ["zqx-4711"]]);

  await (await parking(path)).conversation.close();
  assert.equal((await first.run(`return answers[0];`)).answer, "sent");
  await assert.rejects(parking(path), /in use/);
});

test("a stop or a note that comes while a parked turn's store opens is heeded", async () => {
  const { conversation, run, sent } = await parking(join(folder, "early.json"), { planner: planning(`return "noted";`) });
  const stopped = conversation.resume({ card: (await run(SEND_SECRET)).card.id, answer: true });
  conversation.stop();
  assert.equal((await stopped).status, "STOPPED");
  const noted = conversation.resume({ card: (await run(SEND_SECRET)).card.id, answer: true });
  assert.equal(conversation.note("Leave it."), true);
  assert.deepEqual([(await noted).answer, sent], ["noted", []]);
});

test("a journal with a torn last line still resumes, and repeats no effect", async () => {
  const path = join(folder, "torn.json");
  await (await parking(path)).run(SEND_HELLO + SEND_SECRET);
  truncateSync(`${path}.journal`, statSync(`${path}.journal`).size - 9);
  const { conversation, sent } = await parking(path, { onCard: () => true });
  assert.deepEqual([(await conversation.resume()).answer, bodies(sent)], ["sent", ["zqx-4711"]]);
});

test("`journal: false` removes an old journal, and a resume in the same process is still exact", async () => {
  const path = join(folder, "bare.json");
  await (await parking(path)).run(SEND_SECRET);
  let reads = 0;
  const tools = { read: { ...unread.read, call: () => `zqx-${++reads}` } };
  const { conversation, run, sent } = await parking(path, { journal: false, tools });
  const { card } = await run(SEND_SECRET);
  await conversation.resume({ card: card.id, answer: true });
  assert.deepEqual([bodies(sent), reads, existsSync(`${path}.journal`)], [["zqx-1"], 1, false]);
});

test("an app's own store can keep the journal, and no effect starts when it can't", async () => {
  const row = { key: "a key of sixteen or more", journal: "" };
  const saveJournal = (text, how) => void (row.journal = how === "replace" ? text : row.journal + text);
  const storeWith = (more) => ({ open: () => ({ ...row, save: (state) => void (row.state = state), saveJournal, ...more }) });
  const { card } = await (await office({ store: storeWith(), onCard: () => PARK })).run(SEND_SECRET);
  const yes = { card: card.id, answer: true };

  const full = await office({ store: storeWith({ saveJournal: () => Promise.reject(new Error("disk full")) }), tools: unread });
  assert.match((await full.conversation.resume(yes)).text, /disk full/);
  const { conversation, sent } = await office({ store: storeWith(), tools: unread });
  await conversation.resume(yes);
  assert.deepEqual([full.sent, bodies(sent)], [[], ["zqx-4711"]]);
});

test("memory stays level over many turns with large results", () => {
  const { stdout, stderr } = child("long_conversation.mjs", "150");
  const { early, late } = JSON.parse(stdout || assert.fail(stderr));
  // The results between the two come to 130 MB.
  assert.ok(late.megabytes - early.megabytes < 65, stdout);
});
