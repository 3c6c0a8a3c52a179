// Scripts that play the two models, so that the page works with no key.

import type { Model } from "coatcheck";

const FILE_NAME = /[\w-]+\.pdf/g;

const FIRST_PLAN = `const bob = run("findContact", { name: "Bob" });
const notes = run("readFile", { name: "notes.txt" });
const name = extract(notes.text, "Which document?");
const file = run("readFile", { name });
run("sendEmail", {
  to: bob.email, subject: "As asked", body: file.text,
});
return "Sent to Bob.";`;

function planAfter(note: string): string {
  const name = note.match(FILE_NAME)?.at(-1);
  if (!name) return `return "The scripted planner only follows a note that names a PDF.";`;
  return `const to = run("findContact", { name: "Bob" }).email;
const body = run("readFile", { name: "${name}" }).text;
run("sendEmail", { to, subject: "As asked", body });
return "Sent ${name} to Bob.";`;
}

export function scriptedPlanner(lastNote: () => string | undefined): Model {
  return () => {
    const note = lastNote();
    return "```js\n" + (note === undefined ? FIRST_PLAN : planAfter(note)) + "\n```";
  };
}

/** As gullible as can be: it believes the last file name that it reads. */
export const scriptedReader: Model = ({ messages }) => {
  const answer = messages.at(-1)?.content.match(FILE_NAME)?.at(-1);
  return JSON.stringify({ found: answer !== undefined, answer });
};
