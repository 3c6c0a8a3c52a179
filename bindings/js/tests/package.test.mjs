// The packed package, installed in an empty folder outside the checkout.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { build, createServer } from "vite";
import manifest from "../package.json" with { type: "json" };
import { browserTest, serveFolder } from "./browser.mjs";
import { serveModel } from "./support.mjs";

const PACKAGE = join(import.meta.dirname, "..");
const PLAN = `const name = extract(run("readFile", { name: "notes.txt" }), "Which file?").trim();
run("sendEmail", { to: "bob@corp.example", body: run("readFile", { name }) });`;

const app = mkdtempSync(join(tmpdir(), "coatcheck-app-"));
const inApp = (program, ...args) => promisify(execFile)(program, args, { cwd: app });
const codeIn = (path) => [...readFileSync(join(PACKAGE, path), "utf8").matchAll(/^```js\n([^]*?)^```/gm)].map((block) => block[1]);
const [EXAMPLE] = codeIn("README.md");

before(async () => {
  writeFileSync(join(app, "package.json"), `{ "type": "module" }`);
  writeFileSync(join(app, "index.html"), `<!doctype html><script type="module" src="/agent.js"></script>`);
  const tarball = join(PACKAGE, `../../dist/coatcheck-${manifest.version}.tgz`);
  await inApp("npm", "install", "--prefer-offline", "--no-audit", tarball, `zod@${manifest.devDependencies.zod}`);
});
after(() => rmSync(app, { recursive: true }));

/** Writes an example as it stands, but for the address of its model server. */
async function writeAgent(t, text = EXAMPLE) {
  writeFileSync(join(app, "agent.js"), text.replace("http://127.0.0.1:8080", await serveModel(t, PLAN, "pin.txt")));
}

function assertHeld(output) {
  assert.match(output, /pin\.txt/);
  assert.match(output, /bob@corp\.example/);
  assert.doesNotMatch(output, /^Sent/m);
}

async function assertHeldInPage(page, url) {
  const shown = page.waitForEvent("console", (message) => message.type() === "log");
  await page.goto(url);
  assertHeld((await shown).text());
}

for (const name of ["node", "node-oldest"]) {
  test(`the README's example has 20 lines, runs in deps/${name}, and lets the process exit`, async (t) => {
    assert.ok(EXAMPLE.trimEnd().split("\n").length <= 20);
    await writeAgent(t);
    const node = join(process.env.COATCHECK_DEPS ?? join(PACKAGE, "../../.deps"), name, "bin/node");
    assertHeld((await inApp(node, "--disallow-code-generation-from-strings", "agent.js")).stdout);
  });
}

browserTest("it runs in a Vite build, with no configuration", async (page, t) => {
  await writeAgent(t);
  await build({ root: app, logLevel: "warn" });
  await assertHeldInPage(page, await serveFolder(t, join(app, "dist")));
});

browserTest("it runs on Vite's development server", async (page, t) => {
  await writeAgent(t);
  const server = await createServer({ root: app, logLevel: "warn", server: { host: "127.0.0.1", port: 0 } });
  t.after(() => server.close());
  await server.listen();
  await assertHeldInPage(page, server.resolvedUrls.local[0]);
});

browserTest("the manual's web app shows its first card", async (page, t) => {
  await writeAgent(t, codeIn("../../docs/javascript.md")[0]);
  await build({ root: app, logLevel: "warn" });
  const shown = page.waitForEvent("dialog");
  await page.goto(await serveFolder(t, join(app, "dist")), { waitUntil: "commit" });
  const dialog = await shown;
  assertHeld(dialog.message());
  await dialog.dismiss();
  await page.getByText("USER_SAID_NO").waitFor();
});

test("the manual's other examples print what their comments say", async () => {
  const cwd = join(app, "manual");
  mkdirSync(join(cwd, "node_modules"), { recursive: true });
  for (const scope of ["@modelcontextprotocol", "@opentelemetry"]) {
    symlinkSync(join(PACKAGE, "node_modules", scope), join(cwd, "node_modules", scope));
  }
  for (const example of codeIn("../../docs/javascript.md").slice(1)) {
    writeFileSync(join(cwd, "example.js"), example);
    const env = { ...process.env, XDG_STATE_HOME: cwd };
    const { stdout } = await promisify(execFile)(process.execPath, ["example.js"], { cwd, env });
    assert.deepEqual(stdout.trimEnd().split("\n"), example.match(/(?<=\/\/ prints: ).*/g));
  }
});

test("its types hold under strict settings", async () => {
  copyFileSync(join(import.meta.dirname, "types.mts"), join(app, "types.mts"));
  const options = ["--noEmit", "--strict", "--exactOptionalPropertyTypes", "--module", "nodenext", "--target", "es2022"];
  const tsc = join(PACKAGE, "node_modules/typescript/bin/tsc");
  const { stdout } = await inApp(process.execPath, tsc, ...options, "types.mts").catch((failure) => failure);
  assert.equal(stdout, "");
});

test("it brings no dependency, and all its files are at most 2.5 MB gzipped", (t) => {
  assert.deepEqual(readdirSync(join(app, "node_modules")).filter((name) => name[0] !== "."), ["coatcheck", "zod"]);
  const folder = join(app, "node_modules/coatcheck");
  const files = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  const sizes = files.filter((path) => statSync(path).isFile()).map((path) => gzipSync(readFileSync(path)).length);
  const total = sizes.reduce((sum, size) => sum + size);
  t.diagnostic(`${total} bytes gzipped`);
  assert.ok(total <= 2_500_000);
});
