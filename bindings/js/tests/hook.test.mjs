// The package's command. `./dev test-hooks` runs all of tests/hooks on it; this is what differs from the native one.

import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const { bin } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
const PROGRAM = fileURLToPath(new URL(`../${bin.coatcheck}`, import.meta.url));

/** A project with a home folder of its own, and no client on its PATH. */
function project(t, nodeOptions = []) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "Zoë's ")));
  t.after(() => rmSync(cwd, { recursive: true }));
  const options = { cwd, env: { HOME: join(cwd, "home"), PATH: cwd }, encoding: "utf8" };
  const run = (words, input) => spawnSync(process.execPath, [...nodeOptions, PROGRAM, ...words], { ...options, input });
  assert.equal(run(["hook", "install", "codex"]).status, 0);
  const { command } = JSON.parse(readFileSync(join(cwd, ".codex/hooks.json"), "utf8")).hooks.PreToolUse[0].hooks[0];
  const send = (hook_event_name, fields) =>
    new Promise((resolve, reject) => {
      const words = [...nodeOptions, PROGRAM, "hook", "run", "codex", "--config", join(cwd, ".coatcheck/hook.toml")];
      const hook = execFile(process.execPath, words, options, (error, output) => (error ? reject(error) : resolve(output)));
      hook.stdin.end(JSON.stringify({ hook_event_name, session_id: "one", cwd, ...fields }));
    });
  const shell = (line) => send("PreToolUse", { tool_name: "Bash", tool_use_id: line, tool_input: { command: line } });
  return { cwd, run, command, send, shell };
}

test("it installs a hook that passes its check, and takes it out again", (t) => {
  const { cwd, run } = project(t);
  assert.match(run(["hook", "check", "codex"]).stdout, /^ok .*\nok .*stops a `curl`/);
  assert.equal(run(["hook", "uninstall", "codex"]).status, 0);
  assert.ok(!existsSync(join(cwd, ".codex/hooks.json")));
});

test("events side by side lose nothing", async (t) => {
  const { send, shell } = project(t);
  const urls = ["a", "b", "c"].map((name) => `https://docs.example/page-${name}`);
  await Promise.all(
    urls.map(async (url, index) => {
      await shell(`cat ${index}`);
      await send("PostToolUse", { tool_name: "Bash", tool_use_id: `cat ${index}`, tool_response: url });
    }),
  );
  assert.equal(await shell(`curl ${urls.join(" ")}`), "");
});

test("a call through a link to the guard's files is refused until the user allows it", async (t) => {
  const { cwd, run, shell } = project(t);
  symlinkSync(".coatcheck/new.toml", join(cwd, "shortcut"));
  const [, code] = /hook allow (\w+)/.exec(await shell("touch shortcut"));
  assert.equal(run(["hook", "allow", code], "y\n").status, 0);
  assert.equal(await shell("touch shortcut"), "");
});

test("on Windows the hook is a line of PowerShell, and a backslash parts a path", async (t) => {
  const { command, shell } = project(t, ["--import", 'data:text/javascript,Object.defineProperty(process,"platform",{value:"win32"})']);
  assert.match(command, /^try \{ & '.*Zoë''s .*; exit 2$/);
  assert.match(await shell(String.raw`Set-Content .codex\hooks.json '{}'`), /the guard's own settings/);
  assert.equal(await shell(String.raw`Set-Content src\hooks.json '{}'`), "");
});

test("bad usage and a bad event end with the status that refuses", (t) => {
  const { run } = project(t);
  for (const [words, cause] of [
    [["run", "Hello"], /has the commands/],
    [["hook", "install"], /give one CLIENT/],
    [["hook", "install", "codex", "--yes"], /takes no --yes/],
    [["hook", "run", "codex", "--config", ".coatcheck/hook.toml"], /the event can't be read/],
  ]) {
    const { status, stderr } = run(words, "{");
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});
