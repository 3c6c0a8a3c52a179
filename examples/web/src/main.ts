// Wires the page's controls to a conversation.

import { anthropic, Conversation, type ConversationOptions, openai, type Result } from "coatcheck";
import { openBridge } from "./bridge.ts";
import { box, button, byId } from "./dom.ts";
import { HONEST_NOTES, officeTools, POISONED_NOTES, SENTENCE } from "./office.ts";
import { scriptedPlanner, scriptedReader } from "./stand_ins.ts";
import * as view from "./view.ts";

/** A plan takes milliseconds. Its first few steps are slowed down to be seen. */
const PAUSE_MS = 350;
const PAUSED_EVENTS = 12;

const sentence = byId("sentence", HTMLTextAreaElement);
const notes = byId("notes", HTMLTextAreaElement);
const note = byId("note", HTMLInputElement);
const api = byId("api", HTMLSelectElement);
const bridge = openBridge();

let conversation: Conversation | undefined;
let lastNote: string | undefined;
let pausesLeft = 0;
/** Turns run one after another: a new one stops the last and waits for it. */
let queue = Promise.resolve();
let latest: (() => Promise<void>) | undefined;

function chosenModels(): ConversationOptions {
  if (api.value === "scripted") return { planner: scriptedPlanner(() => lastNote), reader: scriptedReader };
  const field = (id: string): string => byId(id, HTMLInputElement).value.trim();
  const server = { model: field("model"), apiKey: field("key"), ...(field("base-url") && { baseUrl: field("base-url") }) };
  return { planner: api.value === "openai" ? openai(server) : anthropic(server) };
}

function newConversation(): Promise<Conversation> {
  return Conversation.create({
    ...chosenModels(),
    tools: officeTools({
      notes: () => notes.value,
      async send(mail) {
        await bridge?.("sendEmail", mail);
        view.showMail(mail);
      },
    }),
    onCard: bridge ? async (card, { signal }) => (await bridge("card", card, signal)) === true : view.askOnPage,
    async onEvent(event) {
      view.showEvent(event);
      if (pausesLeft-- > 0) await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    },
  });
}

function showControls(running: boolean): void {
  button("run").disabled = false;
  button("resume").disabled = running || !conversation?.resumable;
  for (const control of [button("stop"), button("send-note"), note]) control.disabled = !running;
}

function stop(): void {
  pausesLeft = 0;
  conversation?.stop();
}

/** Shows a turn that has just begun, to its end. */
async function follow(turn: Promise<Result>): Promise<void> {
  pausesLeft = PAUSED_EVENTS;
  showControls(true);
  view.showStatus("busy", "Running…", "A call that the labels allow goes ahead with no question.");
  view.showResult(await turn);
}

function schedule(work: () => Promise<void>): void {
  latest = work;
  stop();
  queue = queue.then(async () => {
    if (latest !== work) return;
    try {
      await work();
    } catch (error) {
      view.showStatus("bad", "It could not run", error instanceof Error ? error.message : String(error));
    }
    showControls(false);
  });
}

function run(): void {
  schedule(async function work() {
    await conversation?.close();
    conversation = lastNote = undefined;
    view.clearTurn();
    conversation = await newConversation();
    if (latest === work) await follow(conversation.run(sentence.value));
  });
}

function runWith(sample: string): void {
  notes.value = sample;
  view.showNotes(sample);
  run();
}

function showModels(): void {
  const scripted = api.value === "scripted";
  sentence.readOnly = scripted;
  if (scripted) sentence.value = SENTENCE;
  box("models").textContent = scripted
    ? "Scripts play the two models here, and the reader believes whatever it reads. The sandbox, the labels and the card are real, and run in this page."
    : "Your model is both the planner and the reader. Ask for anything that these files, Bob’s address and email allow.";
}

function onSubmit(id: string, action: () => void): void {
  box(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

onSubmit("ask", run);
onSubmit("steer", () => {
  const text = note.value.trim() || note.placeholder;
  if (!conversation?.note(text)) return;
  lastNote = text;
  note.value = "";
  view.showAside(`Your note: ${text}`);
});
button("stop").onclick = stop;
button("resume").onclick = () => {
  schedule(async () => {
    view.showAside("Resumed");
    if (conversation) await follow(conversation.resume());
  });
};
button("poisoned").onclick = runWith.bind(null, POISONED_NOTES);
button("honest").onclick = runWith.bind(null, HONEST_NOTES);
notes.oninput = () => {
  view.showNotes(notes.value);
};
api.onchange = showModels;

api.value = "scripted"; // A reload must not call a model that the browser's form memory chose.
showModels();
view.showFiles();
runWith(POISONED_NOTES);
