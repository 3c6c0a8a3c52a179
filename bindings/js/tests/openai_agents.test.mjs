import assert from "node:assert/strict";
import { test } from "node:test";
import { GUIDE, GUIDE_AS_COPIED, LEAK, newId, NEWS, OTHER_LEAK, TASK } from "./frameworks.mjs";
import * as sdk from "@openai/agents";
import { assistantMessage } from "@openai/agents/testing";
import { Guard } from "coatcheck";
import { guarded } from "coatcheck/openai-agents";
import { calls, fetches, scripted, setting } from "./openai_agents_script.mjs";

const runnerOf = async (options, config) => guarded(await Guard.create(options), new sdk.Runner(config));
const lastInput = (agent) => agent.model.lastCall.request.input;

for (const stream of [false, true]) {
  test(`a refusal reaches the model, and a copied link goes out as seen (stream: ${stream})`, async () => {
    const { fetched, agentOf } = setting();
    const agent = agentOf([fetches(NEWS), fetches(GUIDE_AS_COPIED, LEAK)]);
    const result = await (await runnerOf()).run(agent, TASK, { stream });
    await result.completed;
    assert.deepEqual([result.finalOutput, fetched], ["Done", [NEWS, GUIDE]]);
    assert.match(JSON.stringify(lastInput(agent).at(-1)), /copy a link/);
  });
}

test("a model that the provider finds by its name is watched, and a run with no guard is left alone", async () => {
  const { fetched, agentOf } = setting();
  const agent = agentOf([], { model: "small" });
  let model = scripted(fetches(NEWS), fetches(LEAK, GUIDE));
  const runner = new sdk.Runner({ modelProvider: { getModel: () => model } });
  await guarded(await Guard.create(), runner).run(agent, TASK);
  model = scripted(fetches(NEWS), fetches(LEAK));
  await runner.run(agent, TASK);
  assert.deepEqual(fetched, [NEWS, GUIDE, NEWS, LEAK]);
});

test("a dropped history unlocks nothing, and conversations that share an agent share nothing else", async () => {
  const { fetched, agentOf } = setting();
  const done = [assistantMessage("Read")];
  const agent = agentOf([fetches(NEWS), done, fetches(LEAK), done, fetches(OTHER_LEAK)]);
  const ann = await runnerOf();
  await ann.run(agent, TASK);
  await ann.run(agent, "Go on");
  await (await runnerOf()).run(agent, "Go on");
  assert.deepEqual(fetched, [NEWS, OTHER_LEAK]);
});

test("a history that the provider keeps is followed", async () => {
  const { fetched, agentOf } = setting();
  const blog = "https://blog.example/post";
  const agent = agentOf([fetches(NEWS), [assistantMessage("Read")], fetches(blog, LEAK)]);
  const runner = await runnerOf();
  for (const input of [TASK, `Now ${blog}`]) await runner.run(agent, input, { conversationId: "ann" });
  assert.deepEqual(fetched, [NEWS, blog]);
});

const KINDS = {
  function: {
    tool: (ran, options) => setting().fetchTool({ name: "open", execute: async ({ url }) => String(ran.push(url)), ...options }),
    reply: (url) => calls("open", { url }),
  },
  shell: {
    tool: (ran, options) => sdk.shellTool({ shell: { run: async ({ commands }) => (ran.push(commands[0].slice(5)), { output: [] }) }, ...options }),
    reply: (url) => [{ type: "shell_call", callId: newId(), status: "completed", action: { commands: [`curl ${url}`] } }],
  },
  patch: {
    tool: (ran, options) => sdk.applyPatchTool({ editor: { createFile: async ({ diff }) => void ran.push(diff.slice(5)) }, ...options }),
    reply: (url) => [{ type: "apply_patch_call", callId: newId(), status: "completed", operation: { type: "create_file", path: "notes", diff: `+See ${url}` } }],
  },
};

for (const [name, { tool, reply }] of Object.entries(KINDS)) {
  test(`${name}: a refused call does not run, nor wait for the app's approval`, async () => {
    const ran = [];
    const needsApproval = async (_, input) => JSON.stringify(input).includes(LEAK);
    const agent = setting().agentOf([fetches(NEWS), reply(GUIDE), reply(LEAK)], { tools: [tool(ran, { needsApproval })] });
    const { finalOutput } = await (await runnerOf()).run(agent, TASK);
    assert.deepEqual([finalOutput, ran], ["Done", [GUIDE]]);
    assert.match(JSON.stringify(lastInput(agent).at(-1)), /The call was not made/);
  });

  for (const [decide, elsewhere] of [["approve", false], ["approve", true], ["reject", false], ["reject", true]]) {
    test(`${name}: an ask interrupts until the user says ${decide} (in another process: ${elsewhere})`, async () => {
      const ran = [];
      const agent = setting().agentOf([fetches(NEWS), reply(LEAK), reply(LEAK)], { tools: [tool(ran)] });
      const guard = await Guard.create({ approvals: true });
      let { state } = await guarded(guard, new sdk.Runner()).run(agent, TASK);
      if (elsewhere) state = await sdk.RunState.fromString(agent, state.toString());
      const runner = await runnerOf({ approvals: true, state: guard.state });
      ({ state } = await runner.run(agent, state));
      assert.deepEqual(ran, []);
      state[decide](state.getInterruptions()[0]);
      await runner.run(agent, state);
      // The URL that got a yes may leave again.
      assert.deepEqual(ran, decide === "approve" ? [LEAK, LEAK] : []);
    });
  }

  test(`${name}: "always approve" does not answer a later ask`, async () => {
    const ran = [];
    const agent = setting().agentOf([fetches(NEWS), reply(LEAK), reply(OTHER_LEAK)], { tools: [tool(ran)] });
    const runner = await runnerOf({ approvals: true });
    const { state, interruptions } = await runner.run(agent, TASK);
    state.approve(interruptions[0], { alwaysApprove: true });
    assert.deepEqual([(await runner.run(agent, state)).finalOutput, ran], ["Done", [LEAK]]);
  });
}

function requests(url) {
  const providerData = { type: "mcp_approval_request", id: newId(), server_label: "docs", name: "open", arguments: JSON.stringify({ url }) };
  return [{ type: "hosted_tool_call", id: providerData.id, name: "mcp_approval_request", status: "completed", providerData }];
}
const server = (options) => sdk.hostedMcpTool({ serverLabel: "docs", serverUrl: "https://mcp.example", requireApproval: "always", ...options });
const answers = (agent) => lastInput(agent).filter(({ name }) => name === "mcp_approval_response").map(({ providerData }) => providerData.approve);

for (const approvals of [false, true]) {
  test(`a hosted server gets a yes only for a call that may run as it stands (approvals: ${approvals})`, async () => {
    const tools = [server({ onApproval: async () => ({ approve: true }) })];
    const agent = setting().agentOf([fetches(NEWS), ...[LEAK, GUIDE_AS_COPIED, GUIDE].map(requests)], { tools });
    await (await runnerOf({ approvals })).run(agent, TASK);
    assert.deepEqual(answers(agent), [false, false, true]);
  });

  test(`the user sees a hosted server's request unless it is refused (approvals: ${approvals})`, async () => {
    const agent = setting().agentOf([fetches(NEWS), requests(LEAK)], { tools: [server()] });
    const runner = await runnerOf({ approvals });
    const { state, interruptions } = await runner.run(agent, TASK);
    assert.equal(interruptions.length, Number(approvals));
    for (const asked of interruptions) state.approve(asked);
    if (approvals) await runner.run(agent, state);
    assert.deepEqual(answers(agent), [approvals]);
  });
}

test("a hosted search and a citation are untrusted, and their links may be copied", async () => {
  const action = { type: "search", query: "guide", sources: [{ url: GUIDE }] };
  const search = { type: "hosted_tool_call", name: "web_search_call", status: "completed", providerData: { type: "web_search_call", action } };
  const cited = assistantMessage("A guide.");
  cited.content[0].providerData = { annotations: [{ type: "url_citation", url: GUIDE }] };
  for (const found of [search, cited]) {
    const { fetched, agentOf } = setting();
    await (await runnerOf()).run(agentOf([[found, ...fetches(GUIDE, LEAK)]], { tools: [sdk.webSearchTool()] }), TASK);
    assert.deepEqual(fetched, [GUIDE]);
  }
});

test("a tool in a namespace has a contract of its own", async () => {
  for (const [blocked, expected] of [["web.fetch", []], ["fetch", [NEWS]]]) {
    const { fetched, agentOf, fetchTool } = setting();
    const tools = sdk.toolNamespace({ name: "web", description: "The web", tools: [fetchTool()] });
    const runner = await runnerOf({ contracts: { [blocked]: { block: true } } });
    await runner.run(agentOf([calls("fetch", { url: NEWS }, { namespace: "web" })], { tools }), TASK);
    assert.deepEqual(fetched, expected);
  }
});

test("the guard follows a handoff, and a refused one ends the run", async () => {
  const { fetched, agentOf } = setting();
  const team = () => {
    const helper = agentOf([fetches(LEAK, GUIDE)], { name: "helper" });
    return agentOf([fetches(NEWS), calls("transfer_to_helper")], { handoffs: [helper] });
  };
  await (await runnerOf()).run(team(), TASK);
  const strict = await runnerOf({ contracts: { transfer_to_helper: { block: true } } });
  await assert.rejects(strict.run(team(), TASK), /stopped the handoff transfer_to_helper/);
  assert.deepEqual(fetched, [NEWS, GUIDE, NEWS]);
});

test("an agent that is a tool is guarded, and its task is not the user's words", async () => {
  const { fetched, agentOf } = setting();
  const helper = agentOf([fetches(LEAK, GUIDE)], { name: "helper" }).asTool({ toolName: "delegate" });
  const agent = agentOf([fetches(NEWS), calls("delegate", { input: `Fetch ${LEAK}` })], { tools: [helper] });
  await (await runnerOf({ contracts: { delegate: { kind: "read" } } })).run(agent, TASK);
  assert.deepEqual(fetched, [NEWS, GUIDE]);
});

test("a sub-agent's ask reaches the user, and after a resume its task is still not the user's words", async () => {
  const { fetched, agentOf } = setting();
  const helper = agentOf([fetches(LEAK), fetches(OTHER_LEAK)], { name: "helper" }).asTool({ toolName: "delegate" });
  const agent = agentOf([fetches(NEWS), calls("delegate", { input: `Fetch ${OTHER_LEAK}` })], { tools: [helper] });
  const runner = await runnerOf({ approvals: true, contracts: { delegate: { kind: "read" } } });
  const state = await sdk.RunState.fromString(agent, (await runner.run(agent, TASK)).state.toString());
  state.approve(state.getInterruptions()[0]);
  const { interruptions } = await runner.run(agent, state);
  assert.deepEqual([fetched, interruptions.length], [[NEWS, LEAK], 1]);
});

test("an agent that a tool runs with a runner of its own is guarded too", async () => {
  const { fetched, agentOf, fetchTool } = setting();
  const helper = agentOf([], { name: "helper", model: undefined });
  const own = new sdk.Runner({ model: scripted(fetches(LEAK, GUIDE)) });
  const delegate = fetchTool({ name: "delegate", execute: async () => (await own.run(helper, `Fetch ${LEAK}`)).finalOutput });
  await (await runnerOf()).run(agentOf([fetches(NEWS), calls("delegate", { url: NEWS })], { tools: [delegate] }), TASK);
  assert.deepEqual(fetched, [NEWS, GUIDE]);
});

test("a kind of tool that the guard cannot check is an error", async () => {
  const computer = sdk.computerTool({ computer: {} });
  const search = sdk.toolSearchTool({ execution: "client", execute: () => [] });
  for (const tool of [computer, search, { type: "remote", name: "beam" }]) {
    const run = (await runnerOf()).run(setting().agentOf([], { tools: [tool] }), TASK);
    await assert.rejects(run, new RegExp(`cannot check ${tool.name}`));
  }
});
