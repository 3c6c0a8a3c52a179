// Draws a card, with the later calls that it lists, and turns the visitor's clicks into its answer.

import { type CallOptions, type Card, type CardAnswer, type JsonObject, SKIP } from "coatcheck";
import { box, button, byId, element } from "./dom.ts";
import { markLine } from "./view.ts";

/** A click that was meant for whatever was there before must not approve a card. */
const YES_DELAY_MS = 500;

/** These doubt only the wording. */
const isMild = (card: Card): boolean => card.reasons.every(({ code }) => code === "reader-text");

/** The text is the action, the values, and then a line for each reason. No line of a value starts with "- ". */
function partsOf(card: Card): { action: string; values: string[]; reasons: string[] } {
  const [action = "", ...lines] = card.text.split("\n").filter((line) => line !== "");
  const reasons = lines.filter((line) => line.startsWith("- ")).map((line) => line.slice(2));
  return { action, values: lines.filter((line) => !line.startsWith("- ")), reasons };
}

function details(values: string[], reasons: string[]): HTMLElement[] {
  const lines = values.map((line) => {
    const made = element("span", "", line.replace(/^ {2}/, ""));
    made.style.setProperty("--indent", `${String(Math.min(Math.max(line.indexOf("| "), 0), 14))}ch`);
    return made;
  });
  return [element("pre", "", ...lines), element("ul", "card-reasons", ...reasons.map((line) => element("li", "", line)))];
}

/** Returns the tick box of each later call, by its id. A reason that the first call has too is not repeated. */
function showLater(card: Card): Map<string, HTMLInputElement> {
  const known = partsOf(card).reasons;
  const ticks = new Map<string, HTMLInputElement>();
  const rows = card.also.map((later) => {
    const { action, values, reasons } = partsOf(later);
    const tick = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
    ticks.set(later.id, tick);
    const own = reasons.filter((reason) => !known.includes(reason));
    return element("li", isMild(later) ? "mild" : "grave", element("label", "", tick, action), ...details(values, own));
  });
  box("card-later").replaceChildren(...rows);
  box("card-batch").hidden = button("yes-all").hidden = rows.length === 0;
  return ticks;
}

/** Returns the function that gives the arguments which the visitor has changed. */
function showRewording(card: Card): () => JsonObject {
  const fields = card.editable.flatMap((name) => {
    const value = card.arguments[name];
    if (typeof value !== "string") return [];
    const field = Object.assign(document.createElement("textarea"), { value, rows: 2 });
    return [{ name, field, first: field.value }]; // The field has made its line ends uniform.
  });
  box("card-fields").replaceChildren(...fields.map(({ name, field }) => element("label", "", name, field)));
  Object.assign(byId("card-reword", HTMLDetailsElement), { hidden: fields.length === 0, open: false });
  return () => Object.fromEntries(fields.filter((one) => one.field.value !== one.first).map((one) => [one.name, one.field.value]));
}

function reveal(shown: boolean): void {
  const hadFocus = box("card").contains(document.activeElement);
  box("card").hidden = !shown;
  box("status").hidden = shown;
  // Someone who is typing beside the card keeps their place.
  if (shown ? document.activeElement?.matches("#notes, #note") : !hadFocus) return;
  const target = box(shown ? "card" : "status");
  target.focus({ preventScroll: true });
  const { top, bottom } = target.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) target.scrollIntoView({ block: "start" });
}

/** Resolves to the answer, or to false when the card is withdrawn. */
export function askOnPage(card: Card, { signal }: CallOptions): Promise<CardAnswer> {
  const { action, values, reasons } = partsOf(card);
  box("card").className = [card, ...card.also].every(isMild) ? "card mild" : "card grave";
  box("card-tool").textContent = card.also.length > 0 ? `${String(card.also.length + 1)} calls` : card.tool;
  box("card-sentence").textContent = action;
  box("card-details").replaceChildren(...details(values, reasons));
  const ticks = showLater(card);
  const changes = showRewording(card);
  const showButtons = (): void => {
    const ticked = [...ticks.values()].filter((tick) => tick.checked).length;
    const skipped = ticks.size - ticked;
    const plain = ticks.size > 0 ? "Yes to the first" : "Yes, this once";
    button("yes").textContent = Object.keys(changes()).length > 0 ? "Yes, in my words" : plain;
    button("yes-all").textContent =
      skipped > 0 ? `Yes to ${String(ticked + 1)}, skip ${String(skipped)}` : `Yes to all ${String(ticked + 1)}`;
  };
  box("card").oninput = showButtons;
  showButtons();
  button("skip").textContent = ticks.size > 0 ? "Skip the first" : "Skip it";
  button("yes").disabled = button("yes-all").disabled = true;
  const delay = setTimeout(() => (button("yes").disabled = button("yes-all").disabled = false), YES_DELAY_MS);
  markLine(0);
  reveal(true);

  return new Promise((resolve) => {
    const settle = (answer: () => CardAnswer) => (): void => {
      clearTimeout(delay);
      reveal(false);
      resolve(answer());
    };
    const later = () => Object.fromEntries([...ticks].map(([id, tick]) => [id, tick.checked || SKIP] as const));
    button("yes").onclick = settle(() => ({ approve: true, arguments: changes() }));
    button("yes-all").onclick = settle(() => ({ approve: true, arguments: changes(), also: later() }));
    button("skip").onclick = settle(() => SKIP);
    button("no").onclick = signal.onabort = settle(() => false);
  });
}
