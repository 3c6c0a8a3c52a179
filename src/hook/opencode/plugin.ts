// Written by `coatcheck hook install opencode`, and removed by `coatcheck hook uninstall opencode`.
// It hands OpenCode's events to Coatcheck's hook, in the form that other clients give their hooks.

import { execFile } from "node:child_process";

const [program, ...words]: [string, ...string[]] = ["coatcheck"];

interface Request {
  path: { id: string };
  query?: { limit: number };
  throwOnError: true;
}
interface Context {
  directory: string;
  client: {
    session: {
      get(request: Request): Promise<{ data: { parentID?: string } }>;
      messages(request: Request): Promise<{ data: unknown[] }>;
    };
  };
}
interface Part {
  type: string;
  text?: string;
  synthetic?: boolean;
}
interface Call {
  tool: string;
  sessionID: string;
  callID: string;
}
interface Answer {
  reason?: string;
  hookSpecificOutput?: { permissionDecisionReason?: string; updatedInput?: object };
}

function runHook(event: object): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { timeout: 60_000, maxBuffer: Infinity, windowsHide: true };
    const hook = execFile(program, words, options, (error, output, complaint) => {
      if (error) reject(new Error(`coatcheck: the hook failed, so nothing may run. ${complaint || error.message}`));
      else resolve(output);
    });
    hook.stdin?.on("error", () => undefined).end(JSON.stringify(event)); // An early exit is reported above.
  });
}

export function Coatcheck({ client, directory }: Context): Promise<object> {
  const roots = new Map<string, string>();
  const started = new Set<string>();

  /** A sub-agent has a session of its own, but is part of its parent's conversation. */
  async function rootOf(id: string): Promise<string> {
    let root = roots.get(id);
    if (root === undefined) {
      const { parentID } = (await client.session.get({ path: { id }, throwOnError: true })).data;
      root = parentID ? await rootOf(parentID) : id;
      roots.set(id, root);
    }
    return root;
  }

  /** Throws a refusal, which is how a plugin stops a call. */
  async function send(name: string, session: string, fields: object): Promise<Answer> {
    const root = await rootOf(session);
    const where = { session_id: root, cwd: directory, agent_id: root === session ? "" : session };
    const answer = JSON.parse((await runHook({ hook_event_name: name, ...where, ...fields })) || "{}") as Answer;
    const refusal = answer.reason ?? answer.hookSpecificOutput?.permissionDecisionReason;
    if (refusal !== undefined) throw new Error(refusal);
    return answer;
  }

  return Promise.resolve({
    async "chat.message"({ sessionID: id }: { sessionID: string }, { parts }: { parts: Part[] }) {
      const textOf = (synthetic: boolean): string =>
        parts.flatMap((part) => (part.type === "text" && !!part.synthetic === synthetic ? [part.text] : [])).join("\n");
      const isResumed =
        !started.has(id) && (await client.session.messages({ path: { id }, query: { limit: 1 }, throwOnError: true })).data.length > 0;
      started.add(id);
      if (isResumed || parts.some((part) => part.type !== "text")) await send("SessionStart", id, { source: "resume" });
      await send("UserPromptSubmit", id, { prompt: textOf(false), attached: textOf(true) });
    },
    async "tool.execute.before"({ tool, sessionID, callID }: Call, { args }: { args: object }) {
      const answer = await send("PreToolUse", sessionID, { tool_name: tool, tool_use_id: callID, tool_input: args });
      Object.assign(args, answer.hookSpecificOutput?.updatedInput);
    },
    async "tool.execute.after"({ tool, sessionID, callID }: Call, result?: { output?: string }) {
      await send("PostToolUse", sessionID, { tool_name: tool, tool_use_id: callID, tool_response: result?.output ?? result });
    },
  });
}
