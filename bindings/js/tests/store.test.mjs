import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileStore } from "coatcheck/file-store";
import { office, SEND_HELLO, SEND_SECRET } from "./support.mjs";

const folder = mkdtempSync(join(tmpdir(), "coatcheck-store-"));
process.env.XDG_STATE_HOME = join(folder, "home");
after(() => rmSync(folder, { recursive: true }));

function inChild(program) {
  const imports = `import { fileStore } from "coatcheck/file-store"; import { office, SEND_HELLO } from "./support.mjs";`;
  return spawnSync(process.execPath, ["--input-type=module", "-e", imports + program], { cwd: import.meta.dirname });
}

test("a stopped turn resumes from its file, which holds no value, and repeats no effect", async () => {
  const path = join(folder, "stopped.json");
  writeFileSync(`${path}.coatcheck-draft`, "left by a killed process");
  const first = await office({ store: fileStore(path), onCard: () => first.conversation.stop() });
  assert.equal((await first.run(SEND_HELLO + SEND_SECRET)).status, "STOPPED");
  await assert.rejects(office({ store: fileStore(path) }), /in use/);
  await first.conversation.close();
  assert.doesNotMatch(readFileSync(path, "utf8"), /zqx/);
  assert.equal(statSync(path).mode & 0o777, 0o600);
  assert.deepEqual(readdirSync(folder).filter((name) => name.startsWith("stopped")), ["stopped.json", "stopped.json.journal"]);

  const second = await office({ store: fileStore(path), onCard: () => true });
  assert.equal((await second.conversation.resume()).answer, "sent");
  assert.deepEqual([...first.sent, ...second.sent].map((mail) => mail.body), ["hello", "zqx-4711"]);
});

test("a process that is killed inside an effect leaves no lock, and the effect is maybe-done", async () => {
  const path = join(folder, "killed.json");
  const child = inChild(`
    const contract = { kind: "send", recipients: ["to"], content: ["body"] };
    const send = { contract, call: () => process.kill(process.pid, "SIGKILL") };
    await (await office({ store: fileStore(${JSON.stringify(path)}), tools: { send } })).run(SEND_HELLO);`);
  assert.equal(child.signal, "SIGKILL", String(child.stderr));
  const cards = [];
  const { conversation, sent } = await office({ store: fileStore(path), onCard: (card) => void cards.push(card) });
  assert.equal((await conversation.resume()).status, "USER_SAID_NO");
  assert.deepEqual([cards[0].reasons[0].code, sent], ["maybe-done", []]);
});

test("a process that ends without close exits, and leaves no claim", () => {
  const path = join(folder, "unclosed.json");
  const child = inChild(`await (await office({ store: fileStore(${JSON.stringify(path)}) })).run(SEND_HELLO);`);
  assert.equal(child.status, 0, String(child.stderr));
  assert.deepEqual(readdirSync(`${path}.claims`), []);
});

test("a state that is empty, cut short, edited or under another key is refused and left as it is", async () => {
  const path = join(folder, "damaged.json");
  const { conversation, run } = await office({ store: fileStore(path) });
  await run(SEND_HELLO);
  await conversation.close();
  const state = readFileSync(path, "utf8");
  await assert.rejects(office({ store: fileStore(path, { key: "another key of some length" }) }), /key/);
  for (const damaged of ["", state.slice(0, -20), state.replace("Write to", "Speak to")]) {
    writeFileSync(path, damaged);
    await assert.rejects(office({ store: fileStore(path) }), { name: "CoatcheckError" });
    assert.equal(readFileSync(path, "utf8"), damaged);
  }
});

test("no effect starts when the store can't save", async () => {
  const store = { open: () => ({ key: "a key of sixteen or more", save: () => Promise.reject(new Error("disk full")) }) };
  const { run, sent } = await office({ store });
  assert.match((await run(SEND_HELLO)).text, /disk full/);
  assert.deepEqual(sent, []);
});
