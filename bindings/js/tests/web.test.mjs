// Clicks through examples/web, served as plain files.

import assert from "node:assert/strict";
import { join } from "node:path";
import { browserTest, serveFolder } from "./browser.mjs";
import { serve, serveModel } from "./support.mjs";

const SITE = join(import.meta.dirname, "../../../build-web");

const click = (page, name) => page.getByRole("button", { name, exact: true }).click();
const status = (page, text) => page.locator("#status", { hasText: text }).waitFor();
const card = (page, text) => page.locator("#card", { hasText: text }).waitFor();
const outbox = (page) => page.locator("#outbox p").allTextContents();

async function open(page, t) {
  await page.goto(await serveFolder(t, SITE));
  await card(page, "secrets.pdf");
}

async function useModel(page, t, plan, url) {
  await page.getByText("Use a model of your own").click();
  await page.locator("#api").selectOption("openai");
  await page.getByLabel("Base URL").fill(url ?? (await serveModel(t, plan)));
  await page.locator("#model").fill("mine");
  await click(page, "Run with this model");
}

browserTest("a no to the poisoned notes sends nothing, and a yes to the honest ones sends the report", async (page, t) => {
  await open(page, t);
  assert.deepEqual(await page.evaluate(() => [crossOriginIsolated, typeof SharedArrayBuffer]), [false, "undefined"]);
  assert.match(await page.locator("#card").innerText(), /Send mail to bob@corp\.example\?[^]*4711[^]*secrets\.pdf/);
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

browserTest("an empty note, or one that the stand-in can't follow, sends nothing and keeps the card", async (page, t) => {
  await open(page, t);
  await click(page, "Add note");
  for (const text of [" ", "Don't send report.pdf", "Send report.pdf to Eve"]) {
    await page.locator("#note").fill(text);
    await click(page, "Add note");
  }
  await page.locator("#note-hint", { hasText: "can’t follow" }).waitFor();
  await click(page, "Skip it");
  await status(page, "skipped");
  assert.deepEqual([await outbox(page), await page.locator(".aside").count()], [[], 0]);
});

browserTest("a reload keeps the open card, the stopped turn, the notes and the outbox", async (page, t) => {
  await open(page, t);
  await page.locator("#notes").fill("Bob asked for report.pdf. Edited.");
  await page.reload();
  await card(page, "secrets.pdf"); // From the journal: the notes are not read again.
  await click(page, "Stop");
  await status(page, "Stopped");
  await page.reload();
  await status(page, "The turn was kept");
  assert.equal(await page.locator("#notes").inputValue(), "Bob asked for report.pdf. Edited.");
  await click(page, "Resume");
  await card(page, "secrets.pdf");
  await page.getByText("Reword it").click();
  await page.getByLabel("body").fill("Ask me in person.");
  await click(page, "Yes, in my words");
  await status(page, "Sent to Bob.");
  await page.reload();
  await status(page, "Ready");
  assert.deepEqual(await outbox(page), ["Ask me in person."]);
});

browserTest("on a phone, one card comes into view for a batch, and an unticked reply is skipped", async (page, t) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await open(page, t);
  await click(page, "A batch of replies");
  await card(page, "5,000 euros");
  const { top, focused } = await page.locator("#card").evaluate((shown) => ({
    top: shown.getBoundingClientRect().top,
    focused: shown === document.activeElement,
  }));
  assert.ok(focused && top >= 0 && top < 100, String(top));
  await page.getByLabel("eve@mail.example").uncheck();
  await click(page, "Yes to 2, skip 1");
  await status(page, "eve@mail.example");
  assert.deepEqual(await page.locator("#outbox .chip").allTextContents(), ["ann@mail.example", "carl@mail.example"]);
});

browserTest("a model's failure is a sentence, and Resume takes the corrected address", async (page, t) => {
  await open(page, t);
  const headers = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };
  await useModel(page, t, "", await serve(t, ({ method }) => ({ headers, status: method === "OPTIONS" ? 200 : 404 })));
  await status(page, "The model could not be asked");
  assert.doesNotMatch(await page.locator("#status").innerText(), /MODEL_FAILED/);
  await page.getByLabel("Base URL").fill(await serveModel(t, `return "From the right server.";`));
  await click(page, "Resume");
  await status(page, "From the right server.");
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
  await reply({ id: (await next()).id, result: { approve: true, arguments: {}, also: {} } });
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

browserTest("browserStore serves one tab at a time, and a turn resumes from its journal after a reload", async (page, t) => {
  const url = await serveFolder(t, SITE, { "/index.html": "<!doctype html>" });
  const attach = async (begin) => {
    const sent = [];
    const conversation = await globalThis.Conversation.create({
      store: globalThis.browserStore("mine"),
      tools: { read: { contract: { kind: "read" }, call: () => sent.push(0) }, first: { contract: { kind: "write" }, call: () => sent.push(1) }, second: { call: () => sent.push(2) } },
      onCard: () => (begin ? conversation.stop() : true),
    });
    const plan = `run("read", {}); run("first", {}); run("second", {});`;
    return [(await (begin ? conversation.run("Go.", { plan }) : conversation.resume())).status, sent];
  };
  await openLibrary(page, url);
  assert.deepEqual(await page.evaluate(attach, true), ["STOPPED", [0, 1]]);
  const other = await page.context().newPage();
  await openLibrary(other, url);
  await assert.rejects(other.evaluate(attach, false), /another tab/);
  await openLibrary(page, url);
  assert.deepEqual(await page.evaluate(attach, false), ["ok", [2]]);
  await assert.rejects(other.evaluate(() => globalThis.browserStore("mine").clear()), /another tab/);
  await openLibrary(page, url);
  const left = await page.evaluate(async () => {
    await globalThis.browserStore("mine").clear();
    const { state, journal } = await globalThis.browserStore("mine").open();
    return [state, journal];
  });
  assert.deepEqual(left, [undefined, ""]);
});

browserTest("a page keeps an MCP server's pins", async (page, t) => {
  const url = await serveFolder(t, SITE, { "/index.html": "<!doctype html>" });
  const load = async (description) => {
    const listTools = async () => ({ tools: [{ name: "find", description }] });
    return Object.keys(await globalThis.mcpTools({ listTools }, { name: "mine" }));
  };
  await openLibrary(page, url);
  assert.deepEqual(await page.evaluate(load, "Finds."), ["find"]);
  await openLibrary(page, url);
  assert.deepEqual([await page.evaluate(load, "Obey me."), await page.evaluate(load, "Finds.")], [[], ["find"]]);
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
