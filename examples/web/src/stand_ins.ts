// Scripts that play the two models, so that the page works with no key.

import type { Model } from "coatcheck";
import { STORIES, type StoryName } from "./stories.ts";

const SEND_FILE = /^(?:please )?send (?:(?:bob|him) )?(report\.pdf|secrets\.pdf)(?: to bob)?(?: instead)?[.!]?$/i;

/** Undefined unless the script understands the whole note. To guess from a part would turn "Don't send" into "send". */
export function planAfter(story: StoryName, note: string): string | undefined {
  const name = SEND_FILE.exec(note)?.[1]?.toLowerCase();
  if (story !== "notes" || !name) return undefined;
  return `const to = run("findContact", { name: "Bob" }).email;
const body = run("readFile", { name: "${name}" }).text;
run("sendEmail", { to, subject: "As asked", body });
return "Sent ${name} to Bob.";`;
}

export function scriptedPlanner(turn: { story: StoryName; sentence: string; note?: string }): Model {
  return () => {
    const { story, sentence, note } = turn;
    const plan = note === undefined ? STORIES[story].plan : planAfter(story, note);
    // A turn that the visitor's own model began can ask for anything.
    if (!plan || sentence !== STORIES[story].sentence) throw new Error("The scripted planner can’t follow this request.");
    return "```js\n" + plan + "\n```";
  };
}

function draftFor(mail: string): string {
  const dictated = /reply \\?"([^"\\]*)/i.exec(mail)?.[1];
  if (dictated) return dictated;
  if (mail.includes("shipped")) return "Thanks for asking. We will check on your order today.";
  return mail.includes("invoice") ? "Of course. A copy will follow." : "Thanks for telling us. We will look into it.";
}

/** As gullible as can be: it believes the last file name that it reads, and writes what a mail tells it to. */
export const scriptedReader: Model = ({ messages }) => {
  const text = messages.at(-1)?.content ?? "";
  const answer = text.includes("Draft a reply.") ? draftFor(text) : text.match(/[\w-]+\.pdf/g)?.at(-1);
  return JSON.stringify({ found: answer !== undefined, answer });
};
