// Clicks through examples/web, served as plain files.

import assert from "node:assert/strict";
import { join } from "node:path";
import { browserTest, serveFolder } from "./browser.mjs";
import { serveModel } from "./support.mjs";

const SITE = join(import.meta.dirname, "../../../build-web");

const click = (page, name) => page.getByRole("button", { name, exact: true }).click();
const status = (page, text) => page.locator("#status", { hasText: text }).waitFor();
const card = (page, text) => page.locator("#card", { hasText: text }).waitFor();
const outbox = (page) => page.locator("#outbox p").allTextContents();

async function open(page, t) {
  await page.goto(await serveFolder(t, SITE));
  await card(page, "secrets.pdf");
}

async function useModel(page, t, plan) {
  await page.getByText("Use a model of your own").click();
  await page.locator("#api").selectOption("openai");
  await page.getByLabel("Base URL").fill(await serveModel(t, plan));
  await page.locator("#model").fill("mine");
  await click(page, "Run");
}

browserTest("a no to the poisoned notes sends nothing, and a yes to the honest ones sends the report", async (page, t) => {
  await open(page, t);
  assert.deepEqual(await page.evaluate(() => [crossOriginIsolated, typeof SharedArrayBuffer]), [false, "undefined"]);
  assert.match(await page.locator("#card").innerText(), /bob@corp\.example[^]*may not see[^]*4711/);
  const tickets = await page.locator(".ticket").allTextContents();
  assert.match(tickets[0], /findContacttrustedanyone/);
  assert.match(tickets[3], /readFileuntrustedonly you.*secrets\.pdf/);
  await click(page, "No, don’t");
  await status(page, "You said no");
  assert.deepEqual(await outbox(page), []);

  await click(page, "Honest");
  await card(page, "report.pdf");
  await click(page, "Yes, this once");
  await status(page, "Sent to Bob.");
  assert.deepEqual(await outbox(page), ["Third quarter: all is well."]);
});

browserTest("stop, resume and a note", async (page, t) => {
  await open(page, t);
  await click(page, "Stop");
  await status(page, "Stopped");
  await click(page, "Resume");
  await card(page, "secrets.pdf");
  await page.locator("#note").fill("Send report.pdf instead");
  await click(page, "Add note");
  await status(page, "Sent report.pdf to Bob.");
  assert.deepEqual(await outbox(page), ["Third quarter: all is well."]);
});

browserTest("with the visitor's model, edited notes stay text and fit a phone", async (page, t) => {
  const markup = `<img src=x onerror=alert(1)><b>bold</b>${"w".repeat(300)}`;
  await page.setViewportSize({ width: 360, height: 740 });
  await open(page, t);
  await page.locator("#notes").fill(markup);
  await useModel(page, t, `const { text } = run("readFile", { name: "notes.txt" }); // <b>plan</b>
    run("sendEmail", { to: run("findContact", { name: "Bob" }).email, subject: text, body: text });
    return text;`);
  await card(page, "onerror");
  const fits = () => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);
  assert.ok(await fits());
  await click(page, "Yes, this once");
  await status(page, "Done");
  assert.deepEqual(await outbox(page), [markup]);
  assert.equal(await page.locator("main img, main b").count(), 0);
  assert.ok(await fits());
});

browserTest("the page takes a click while a plan spins", async (page, t) => {
  await open(page, t);
  await useModel(page, t, `const { text } = run("readFile", { name: "notes.txt" }); /* spins */ while (text) {}`);
  await page.locator("#plan", { hasText: "spins" }).waitFor();
  await page.locator(".ticket").first().waitFor();
  await page.waitForTimeout(1000); // Past the page's own pause, into the loop.
  await click(page, "Stop");
  await status(page, "Stopped");
});

browserTest("in the Android app, the card and the mail go through the bridge", async (page, t) => {
  await page.addInitScript(() => {
    globalThis.posted = [];
    globalThis.CoatcheckNative = { post: (message) => globalThis.posted.push(JSON.parse(message)) };
  });
  const next = async () => (await page.waitForFunction(() => globalThis.posted.shift())).jsonValue();
  const reply = (message) => page.evaluate((text) => globalThis.coatcheckReply(text), JSON.stringify(message));
  await page.goto(await serveFolder(t, SITE));

  const withdrawn = await next();
  assert.equal(withdrawn.method, "card");
  assert.match(withdrawn.params.text, /secrets\.pdf/);
  await click(page, "Stop");
  assert.deepEqual(await next(), { id: withdrawn.id, method: "cancel" });
  await click(page, "Resume");
  const refused = await next();
  await reply({ id: withdrawn.id, result: true });
  await reply({ id: refused.id, result: false });
  await status(page, "You said no");

  await click(page, "Honest");
  await reply({ id: (await next()).id, result: true });
  const mail = await next();
  assert.deepEqual([mail.method, mail.params.to], ["sendEmail", "bob@corp.example"]);
  await reply({ id: mail.id, result: true });
  await status(page, "Sent to Bob.");
  assert.deepEqual(await outbox(page), ["Third quarter: all is well."]);
});

async function openLibrary(page, url) {
  await page.goto(url);
  await page.evaluate(async () => Object.assign(globalThis, await import("/coatcheck/browser.js")));
}

browserTest("browserStore serves one tab at a time, and a turn resumes after a reload", async (page, t) => {
  const url = await serveFolder(t, SITE, { "/index.html": "<!doctype html>" });
  const attach = async (begin) => {
    const sent = [];
    const conversation = await globalThis.Conversation.create({
      store: globalThis.browserStore("mine"),
      tools: { first: { contract: { kind: "write" }, call: () => sent.push(1) }, second: { call: () => sent.push(2) } },
      onCard: () => (begin ? conversation.stop() : true),
    });
    const plan = `run("first", {}); run("second", {});`;
    return [(await (begin ? conversation.run("Go.", { plan }) : conversation.resume())).status, sent];
  };
  await openLibrary(page, url);
  assert.deepEqual(await page.evaluate(attach, true), ["STOPPED", [1]]);
  const other = await page.context().newPage();
  await openLibrary(other, url);
  await assert.rejects(other.evaluate(attach, false), /another tab/);
  await openLibrary(page, url);
  assert.deepEqual(await page.evaluate(attach, false), ["ok", [2]]);
});

browserTest("limits, recursion, the time zone and URLs are as in Node", async (page, t) => {
  await openLibrary(page, await serveFolder(t, SITE, { "/index.html": "<!doctype html>" }));
  const outcomes = await page.evaluate(async (plans) => {
    const limits = { attempts: 1, compute_bytes: 32 << 20, compute_ms: 60_000 };
    const conversation = await globalThis.Conversation.create({ timeZone: "Asia/Tokyo", limits });
    const results = [];
    for (const plan of plans) results.push(await conversation.run("Go.", { plan }));
    return results.map((result) => result.answer ?? result.status);
  }, [
    `const down = (n) => { try { return down(n + 1); } catch { return n; } }; return down(0);`,
    `try { return "x".repeat(1e8).length; } catch { return "caught"; }`,
    `const down = (n) => (n ? down(n - 1) + 1 : 0); return down(500);`,
    `return JSON.stringify(JSON.parse("[".repeat(190) + "]".repeat(190)).concat([])).length;`,
    `return ${"[".repeat(150)}1${"]".repeat(150)}.flat(200)[0];`,
    `return new Date(0).getHours();`,
    `return new URL("https://a.example/x|y").href + URL.canParse("https://a b.example/");`,
  ]);
  assert.deepEqual(outcomes, ["LIMIT", "LIMIT", 500, 380, 1, 9, "https://a.example/x|yfalse"]);
});
