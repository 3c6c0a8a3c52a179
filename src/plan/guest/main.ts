// The guest's side of docs/protocol.md: replays the earlier attempts, then runs the plan batch by batch.

import { awaited } from "./calls";
import { attempt, begin, Halt, type Reply, send, takeBatch } from "./commands";
import { apply } from "./evaluate";
import { quote } from "./operands";
import { bequeath, loseVariables, printed, runtime } from "./runtime";
import { type Task, Thrown, type Value } from "./values";

/** One attempt, as src/plan/lower.cpp writes it. All but the last have `done` and `replies`. */
interface Plan {
  first: number;
  /** The limit on commands. */
  most?: number;
  done?: number;
  replies?: Reply[];
  body: ($: typeof runtime) => Task<Value>;
}

/** An attempt that could not be rebuilt. Every variable so far holds this ticket. */
interface Lost {
  gone: number;
}

/** One printed value is the answer as it is. More become text, with a line for each `console.log`. */
const PRINTED = `.map(line=>JSON.parse(line)).reduce((text,parts,i,lines)=>lines.length==1&&parts.length==1?parts[0]:
(i?text+"\\n":"")+parts.map(x=>typeof x=="string"?x:JSON.stringify(x)).join(" "),undefined))`;

let running: Iterator<undefined> | undefined;

function* conclude(plan: Plan): Task<void> {
  try {
    const answer = awaited(yield* plan.body(runtime));
    for (const rejection of attempt.rejections) throw rejection;
    const lines = printed();
    send("return", quote(lines === undefined ? answer : yield* apply(["", "??(", PRINTED], [answer, lines])));
  } catch (error) {
    if (!(error instanceof Thrown)) throw error;
    attempt.position = error.position;
    send("throw", quote(error.value));
  }
}

function* run(plan: Plan): Task<void> {
  begin(plan.first, plan.done, plan.replies);
  attempt.last = plan.first + (plan.most ?? Infinity);
  try {
    yield* conclude(plan);
  } catch (error) {
    if (!(error instanceof Halt)) throw error;
  }
}

/** Only a limit ends a plan without a last command. Those before it go out first. */
function advance(): string {
  running?.next();
  const commands = takeBatch();
  return commands ? `{"commands":[${commands}]}` : `{"limit":"${attempt.limit}"}`;
}

/** Takes the value of the lowered program, and returns the first reply. */
export function start(program: (Plan | Lost)[]): string {
  for (const plan of program) {
    bequeath();
    if ("gone" in plan) {
      loseVariables(plan.gone);
      continue;
    }
    running = run(plan)[Symbol.iterator]();
    if (plan.done !== undefined) while (!running.next().done);
  }
  return advance();
}

export function resume(message: string): string {
  attempt.replies = (JSON.parse(message) as { replies: Reply[] }).replies.reverse();
  return advance();
}
