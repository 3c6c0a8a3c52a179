// Draws the plan, the tickets and the result.

import type { Result, Status, StepEvent, TurnEvent } from "coatcheck";
import { box, button, byId, element } from "./dom.ts";
import { FILES, type Mail } from "./office.ts";
import { STORIES, type StoryName } from "./stories.ts";

const TOKENS = /("[^"]*"|`[^`]*`|\b(?:const|let|if|else|for|of|return|run|extract)\b)/;
const READERS = { anyone: ["", "anyone"], some: ["", "shared"], user: ["private", "only you"] } as const;
const TITLES = { run: "a call", extract: "the reader’s answer", delegate: "a delegate’s answer", compute: "a computation" };
/** A plan can make 100,000 tickets. */
const MAX_ROWS = 100;
const FAILURES: Partial<Record<Status, string>> = {
  PLAN_SYNTAX: "The model did not write a plan that can run",
  PLAN_UNSUPPORTED: "The plan used something that the sandbox lacks",
  UNKNOWN_TOOL: "The plan called a tool that does not exist",
  BAD_ARGUMENTS: "The plan called a tool in the wrong way",
  TOOL_FAILED: "A tool failed",
  READER_NO_ANSWER: "The reader found no answer in the text",
  LIMIT: "The plan went past a limit",
  BLOCKED: "A call was blocked",
  MODEL_FAILED: "The model could not be asked",
};

const chip = (tone: string, text: string): HTMLElement => element("span", `chip ${tone}`, text);

function highlight(line: string): (Node | string)[] {
  return line.split(TOKENS).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part === "run" || part === "extract") return element("span", "call", part);
    return element("span", /^\w/.test(part) ? "keyword" : "string", part);
  });
}

function addRow(row: HTMLElement): void {
  const list = box("tickets");
  list.append(row);
  if (list.childElementCount > MAX_ROWS) list.firstElementChild?.remove();
}

export function showAside(text: string): void {
  addRow(element("li", "aside", text));
}

export function markLine(number: number): void {
  for (const [index, line] of [...box("plan").children].entries()) line.classList.toggle("current", index + 1 === number);
}

export function showStory(name: StoryName): void {
  const story = STORIES[name];
  box("paper-name").textContent = story.paper;
  box("paper-heading").textContent = story.paperTitle;
  box("plan-heading").textContent = story.planTitle;
  box("shelf").hidden = name !== "notes";
  byId("note", HTMLInputElement).placeholder = name === "notes" ? "e.g. Send report.pdf" : "";
  for (const each of Object.keys(STORIES)) button(`story-${each}`).ariaPressed = String(each === name);
}

/** Marks the lines that someone has added to the honest text. */
export function showPaper(name: StoryName, text: string): void {
  const story = STORIES[name];
  const honest = story.honest.split("\n");
  const lines = text.split("\n").flatMap((line) => [honest.includes(line) ? line : element("mark", "", line), "\n"]);
  box("marks").replaceChildren(...lines);
  button("poisoned").ariaPressed = String(text === story.poisoned);
  button("honest").ariaPressed = String(text === story.honest);
}

function showTicket(step: StepEvent): void {
  const title = step.tool ?? TITLES[step.op];
  const trust = step.trusted ? chip("good", "trusted") : chip("bad", "untrusted");
  const [tone, readers] = READERS[step.readers];
  const body = element(
    "div",
    "ticket-body",
    element("strong", "", step.skipped ? `${title} (skipped)` : title),
    element("span", "chips", trust, chip(tone, readers)),
    element("p", "", `from ${step.origins.join(" · ")}`),
  );
  addRow(element("li", step.trusted ? "ticket" : "ticket untrusted", element("span", "stub", String(step.ticket)), body));
  markLine(step.line);
}

export function showEvent(event: TurnEvent): void {
  if (event.event === "step") showTicket(event);
  if (event.event === "failure") showAside(`The attempt failed: ${event.text}`);
  if (event.event === "plan") {
    box("plan").replaceChildren(...event.text.split("\n").map((line) => element("li", "", ...highlight(line))));
  }
}

export function showStatus(tone: "busy" | "good" | "bad", title: string, text: string): void {
  box("status").dataset["tone"] = tone;
  box("status-title").textContent = title;
  box("status-text").textContent = text;
}

export function showResult({ status, text }: Result): void {
  if (status === "ok") showStatus("good", "Done", text);
  else if (status === "USER_SAID_NO") showStatus("good", "You said no", "The call was never made.");
  else if (status === "STOPPED") showStatus("busy", "Stopped", "Resume goes on where it stopped, also after a reload.");
  else showStatus("bad", FAILURES[status] ?? "The plan failed", text);
}

export function showOutbox(mails: Mail[]): void {
  const row = ({ to, subject, body }: Mail): HTMLElement =>
    element("li", "", element("strong", "", subject), chip("", to), element("p", "", body));
  box("outbox").replaceChildren(...mails.map(row));
}

export function showFiles(): void {
  for (const [name, { sharedWith }] of FILES) {
    const readers = sharedWith.length > 0 ? chip("", "you and Bob") : chip("private", "only you");
    box("files").append(element("li", "", element("strong", "", name), readers));
  }
}

export function clearTurn(): void {
  for (const id of ["plan", "tickets"]) box(id).replaceChildren();
}
