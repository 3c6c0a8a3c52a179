// Pays two equal bills, or goes on paying them. Usage: node paying.mjs FOLDER CALL-TO-DIE-IN
// A payment changes the list, and the reader never words an answer the same way twice.

import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Conversation, SKIP } from "coatcheck";
import { fileStore } from "coatcheck/file-store";

const [folder, killAt] = process.argv.slice(2);
const paid = join(folder, "paid");
appendFileSync(paid, "");
let calls = 0;
let doubts = 0;

function mortal(work) {
  return (args) => {
    const result = work(args);
    if (++calls === Number(killAt)) process.kill(process.pid, "SIGKILL");
    return result;
  };
}

const unpaid = () => ["rent", "rent"].slice(readFileSync(paid, "utf8").split("\n").length - 1);
const conversation = await Conversation.create({
  store: fileStore(join(folder, "state.json")),
  tools: {
    unpaid: { contract: { kind: "read", trusted: true }, call: mortal(unpaid) },
    pay: { contract: { kind: "write", content: ["memo"] }, call: mortal(({ bill }) => appendFileSync(paid, `${bill} 10\n`)) },
  },
  reader: mortal(() => JSON.stringify({ found: true, answer: crypto.randomUUID() })),
  onCard: ({ reasons }) => reasons[0].code === "maybe-done" && (doubts++, SKIP),
});
const plan = `const bills = run("unpaid", {});
for (const bill of bills) run("pay", { bill, memo: extract(bill, "A memo?") });
return bills.length + " paid";`;
const { answer } = await (conversation.resumable ? conversation.resume() : conversation.run("Pay my bills.", { plan }));
console.log(JSON.stringify({ answer, doubts }));
