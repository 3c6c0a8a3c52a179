// Headless Chromium, and a server for plain files under a strict content security policy.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, extname, join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { serve } from "./support.mjs";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const POLICY =
  "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self' http://127.0.0.1:*; object-src 'none'";

const executablePath =
  process.env.CHROMIUM ??
  ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);
const MISSING = "no Chromium on PATH or in $CHROMIUM";

let launching;
after(async () => (await launching)?.close());

/** A test that gets a new page, and fails if the page throws or breaks its policy. */
export function browserTest(name, body) {
  test(name, { skip: !executablePath && process.env.CI !== "true" && MISSING }, async (t) => {
    assert.ok(executablePath, MISSING);
    const browser = await (launching ??= chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] }));
    const context = await browser.newContext();
    t.after(() => context.close());
    context.setDefaultTimeout(120_000);
    const problems = [];
    context.on("weberror", (problem) => problems.push(problem.error().message));
    context.on("console", (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()));
    await body(await context.newPage(), t);
    assert.deepEqual(problems, []);
  });
}

/** Serves a folder, and `extra` files by path. Like many simple servers, it has no type for .wasm. */
export function serveFolder(t, folder, extra = {}) {
  return serve(t, (request) => {
    const path = new URL(request.url, "http://127.0.0.1").pathname.replace(/\/$/, "/index.html");
    if (!(path in extra) && !existsSync(join(folder, path))) return { status: 404 };
    const headers = { "content-type": TYPES[extname(path)] ?? "application/octet-stream", "content-security-policy": POLICY };
    return { headers, body: extra[path] ?? readFileSync(join(folder, path)) };
  });
}
