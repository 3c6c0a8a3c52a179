// The examples of docs/frameworks.md, with a scripted model that has read a poisoned page.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { LEAK, NEWS, TASK } from "./frameworks.mjs";

const cwd = join(import.meta.dirname, "..");
const page = readFileSync(join(cwd, "../../docs/frameworks.md"), "utf8");
const examples = [...page.matchAll(/^```js\n([^]*?)^```/gm)].map((block) => block[1]);

const APPS = {
  "ai-sdk": {
    before: `import { fetches, setting } from "./tests/ai_sdk_script.mjs";
      const { fetched, model, tools } = setting([[{ type: "source", sourceType: "url", id: "1", url: "${NEWS}" }, ...fetches("${NEWS}", "${LEAK}")]]);`,
    asked: `result.content.filter(({ type }) => type === "tool-approval-request").map(({ toolCall }) => toolCall.input)`,
  },
  "openai-agents": {
    before: `import { fetches, setting } from "./tests/openai_agents_script.mjs";
      const { fetched, agentOf } = setting();
      const agent = agentOf([fetches("${NEWS}"), fetches("${LEAK}")]);`,
    asked: `result.interruptions.map((asked) => JSON.parse(asked.arguments))`,
  },
};

for (const [name, { before, asked }] of Object.entries(APPS)) {
  test(`the example for ${name} has five lines, and asks before a leak`, async () => {
    const example = examples.find((text) => text.includes(`"coatcheck/${name}"`));
    assert.ok(example.split("\n").filter(Boolean).length <= 5);
    const program = `${before} const prompt = "${TASK}";\n${example} console.log(JSON.stringify([fetched, ${asked}]));`;
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", program], { cwd });
    assert.deepEqual(JSON.parse(stdout), [[NEWS], [{ url: LEAK }]]);
  });
}

test("the package's types fit those of the frameworks, the MCP SDK and OpenTelemetry", async () => {
  const options = ["--ignoreConfig", "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"];
  const run = promisify(execFile)(process.execPath, ["node_modules/typescript/bin/tsc", ...options, "tests/frameworks.mts", "tests/peers.mts"], { cwd });
  assert.equal((await run.catch((failure) => failure)).stdout, "");
});
