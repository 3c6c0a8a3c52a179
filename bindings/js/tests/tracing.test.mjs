import assert from "node:assert/strict";
import { test } from "node:test";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { BOB, never, office, planning } from "./support.mjs";

const exporter = new InMemorySpanExporter();
const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
provider.register();
const tracer = provider.getTracer("test");

async function takeSpans() {
  await provider.forceFlush();
  const spans = exporter.getFinishedSpans();
  exporter.reset();
  return spans;
}

test("a turn is a tree of spans, none of which holds a value, an origin's name or an error's text", async () => {
  const { conversation } = await office({
    tracer,
    planner: planning(
      `run("broken", { name: "zqx-argument" });`,
      `const name = extract(run("read", { name: "zqx-notes" }), "Which zqx?");
       run("send", { to: "${BOB}", body: run("read", { name }) });
       return name;`,
    ),
    reader: () => ({ text: `{ "found": true, "answer": "zqx-file" }`, usage: { input_tokens: 12 } }),
    tools: { broken: { contract: { kind: "read" }, call: () => Promise.reject(new Error("zqx-error")) } },
    onCard: () => true,
    limits: { attempts: 2 },
  });
  assert.equal((await conversation.run("Do the zqx job.")).answer, "zqx-file");

  const spans = await takeSpans();
  const turn = spans.pop();
  const [planner, read] = ["chat planner", "execute_tool read"];
  assert.deepEqual(
    spans.map((span) => span.name),
    [planner, "execute_tool broken", planner, read, "chat reader", read, "card send", "execute_tool send"],
  );
  assert.ok(spans.every((span) => span.parentSpanContext.spanId === turn.spanContext().spanId));
  assert.deepEqual([turn.attributes["coatcheck.status"], spans[1].status.code], ["ok", 2]);
  assert.equal(spans[4].attributes["gen_ai.usage.input_tokens"], 12);
  assert.ok(spans[6].attributes["coatcheck.reasons"].includes("hidden-document"));
  assert.equal(turn.events.find((event) => event.name === "coatcheck.failure").attributes["coatcheck.status"], "TOOL_FAILED");
  assert.equal(turn.events.at(-1).attributes["coatcheck.answer"], "yes");
  const exported = [turn, ...spans].map(({ name, attributes, events, status }) => ({ name, attributes, events, status }));
  assert.doesNotMatch(JSON.stringify(exported), /zqx|bob/i);
});

test("the span of a call that is left behind ends with its turn", async () => {
  const tools = { slow: { contract: { kind: "read" }, call: () => (conversation.stop(), never()) } };
  const { conversation, run } = await office({ tracer, tools });
  await run(`run("slow", {});`);
  const [call, turn] = await takeSpans();
  assert.deepEqual([call.attributes["coatcheck.withdrawn"], turn.attributes["coatcheck.status"]], [true, "STOPPED"]);
});
