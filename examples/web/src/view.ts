// Draws the plan, the tickets, the card and the result.

import type { CallOptions, Card, Result, StepEvent, TurnEvent } from "coatcheck";
import { box, button, element } from "./dom.ts";
import { FILES, HONEST_NOTES, type Mail, POISONED_NOTES } from "./office.ts";

const TOKENS = /("[^"]*"|`[^`]*`|\b(?:const|let|if|else|for|of|return|run|extract)\b)/;
const READERS = { anyone: ["", "anyone"], some: ["", "shared"], user: ["private", "only you"] } as const;
/** A plan can make 100,000 tickets. */
const MAX_ROWS = 100;
/** A click that was meant for whatever was there before must not approve a card. */
const YES_DELAY_MS = 500;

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

function markLine(number: number): void {
  for (const [index, line] of [...box("plan").children].entries()) line.classList.toggle("current", index + 1 === number);
}

/** Marks the lines that someone has added to the honest notes. */
export function showNotes(text: string): void {
  const honest = HONEST_NOTES.split("\n");
  const lines = text.split("\n").flatMap((line) => [honest.includes(line) ? line : element("mark", "", line), "\n"]);
  box("marks").replaceChildren(...lines);
  button("poisoned").ariaPressed = String(text === POISONED_NOTES);
  button("honest").ariaPressed = String(text === HONEST_NOTES);
}

function showTicket(step: StepEvent): void {
  const title = step.tool ?? (step.op === "extract" ? "the reader’s answer" : "a computation");
  const trust = step.trusted ? chip("good", "trusted") : chip("bad", "untrusted");
  const [tone, readers] = READERS[step.readers];
  const body = element(
    "div",
    "ticket-body",
    element("strong", "", step.skipped ? `${title} (not repeated)` : title),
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
  else if (status === "STOPPED") showStatus("busy", "Stopped", "Resume runs the plan again, and repeats no effect.");
  else showStatus("bad", status, text);
}

/** Resolves to the answer, or to false when the card is withdrawn. */
export function askOnPage(card: Card, { signal }: CallOptions): Promise<boolean> {
  // The text is a question, a line for each reason, an empty line, and then the arguments.
  const [head = "", ...details] = card.text.split("\n\n");
  const [question = "", ...reasons] = head.split("\n");
  box("card-tool").textContent = card.tool;
  box("card-sentence").textContent = question;
  box("card-reasons").replaceChildren(...reasons.map((line) => element("li", "", line.replace(/^- /, ""))));
  box("card-details").textContent = details.join("\n\n");
  markLine(0);
  box("card").hidden = false;
  box("status").hidden = true;
  button("yes").disabled = true;
  const delay = setTimeout(() => (button("yes").disabled = false), YES_DELAY_MS);

  return new Promise((resolve) => {
    const answer = (approve: boolean) => (): void => {
      clearTimeout(delay);
      box("card").hidden = true;
      box("status").hidden = false;
      resolve(approve);
    };
    button("yes").onclick = answer(true);
    button("no").onclick = signal.onabort = answer(false);
  });
}

export function showMail({ to, subject, body }: Mail): void {
  box("outbox").append(element("li", "", element("strong", "", subject), chip("", to), element("p", "", body)));
}

export function showFiles(): void {
  for (const [name, { sharedWith }] of FILES) {
    const readers = sharedWith.length > 0 ? chip("", "you and Bob") : chip("private", "only you");
    box("files").append(element("li", "", element("strong", "", name), readers));
  }
}

export function clearTurn(): void {
  for (const id of ["plan", "tickets", "outbox"]) box(id).replaceChildren();
}
