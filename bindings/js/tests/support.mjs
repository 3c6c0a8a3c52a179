// What the tests share. They use the built package, through its own name.

import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Conversation } from "coatcheck";

export const BOB = "bob@corp.example";
export const SEND_SECRET = `run("send", { to: "${BOB}", body: run("read", { name: "secret.txt" }) }); return "sent";`;
export const SEND_HELLO = `run("send", { to: "${BOB}", body: "hello" });`;
export const never = () => new Promise(() => {});

/** A model that gives these plans in order, and then the last one again. */
export function planning(...plans) {
  return () => "```js\n" + (plans.length > 1 ? plans.shift() : plans[0]) + "\n```";
}

/** A conversation with a private file and a mailer. `run` gives a plan one attempt. */
export async function office({ tools, limits, ...options } = {}) {
  const sent = [];
  const conversation = await Conversation.create({
    tools: {
      read: { contract: { kind: "read", origin: "file:{name}" }, call: async () => "zqx-4711" },
      send: {
        contract: { kind: "send", recipients: ["to"], content: ["body"] },
        call: async (mail) => void sent.push(mail),
      },
      ...tools,
    },
    limits: { attempts: 1, compute_ms: 60_000, ...limits },
    ...options,
  });
  return { conversation, sent, run: (plan, more) => conversation.run(`Write to ${BOB} about secret.txt.`, { plan, ...more }) };
}

/** Serves `respond(request, body)`, which gives `{ status?, headers?, body }`, on loopback until the test ends. */
export async function serve(t, respond) {
  const server = createServer(async (request, response) => {
    const { status = 200, headers, body = "" } = await respond(request, await text(request));
    response.writeHead(status, headers).end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

export const completion = (content, finish_reason = "stop") => ({ choices: [{ finish_reason, message: { content } }] });

/** A chat server, open to any page, that gives `plan` as the planner and `answer` as the reader. */
export function serveModel(t, plan, answer) {
  const headers = { "access-control-allow-origin": "*", "access-control-allow-headers": "authorization, content-type" };
  return serve(t, (request, body) => {
    if (request.method === "OPTIONS") return { headers };
    const reading = JSON.parse(body).response_format;
    return { headers, body: completion(reading ? JSON.stringify({ found: true, answer }) : planning(plan)()) };
  });
}
