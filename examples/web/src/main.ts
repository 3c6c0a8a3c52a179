// Wires the page's controls to a conversation.

import { anthropic, browserStore, type CardAnswer, Conversation, type ConversationOptions, openai, type Result } from "coatcheck";
import { openBridge } from "./bridge.ts";
import { askOnPage } from "./card.ts";
import { box, button, byId } from "./dom.ts";
import { type Memory, recall, remember } from "./memory.ts";
import { officeTools } from "./office.ts";
import { planAfter, scriptedPlanner, scriptedReader } from "./stand_ins.ts";
import { STORIES, type StoryName } from "./stories.ts";
import * as view from "./view.ts";

/** A plan takes milliseconds. Its first few steps are slowed down to be seen. */
const PAUSE_MS = 350;
const PAUSED_EVENTS = 12;

const sentence = byId("sentence", HTMLTextAreaElement);
const paper = byId("notes", HTMLTextAreaElement);
const note = byId("note", HTMLInputElement);
const api = byId("api", HTMLSelectElement);
const bridge = openBridge();
const store = browserStore("example");
const recalled = recall();
const memory: Memory = recalled ?? { story: "notes", paper: "", sentence: "", outbox: [] };

/** Open only while a turn runs, so that each run and resume has the models that the form names then. */
let running: { conversation: Conversation; scripted: boolean } | undefined;
let shownStory = memory.story;
let modelFailed = false;
let pausesLeft = 0;
/** Turns run one after another: a new one stops the last and waits for it. */
let queue = Promise.resolve();
let latest: Work | undefined;

type Work = (conversation: Conversation) => Promise<Result> | undefined;

function chosenModels(): ConversationOptions {
  if (api.value === "scripted") return { planner: scriptedPlanner(memory), reader: scriptedReader };
  const field = (id: string): string => byId(id, HTMLInputElement).value.trim();
  if (!field("model")) throw new Error("Give the name of your model, in the form at the foot of the page.");
  const server = { model: field("model"), apiKey: field("key"), ...(field("base-url") && { baseUrl: field("base-url") }) };
  return { planner: api.value === "openai" ? openai(server) : anthropic(server) };
}

function openConversation(): Promise<Conversation> {
  return Conversation.create({
    ...chosenModels(),
    store,
    tools: officeTools(memory.story, {
      paper: () => paper.value,
      async send(mail) {
        await bridge?.("sendEmail", mail);
        memory.outbox.push(mail);
        remember(memory);
        view.showOutbox(memory.outbox);
      },
    }),
    onCard: bridge ? (card, { signal }) => bridge("card", card, signal) as Promise<CardAnswer> : askOnPage,
    async onEvent(event) {
      view.showEvent(event);
      if (!event.replayed && pausesLeft-- > 0) await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    },
  });
}

function showControls(resumable: boolean): void {
  button("run").disabled = false;
  button("resume").disabled = !resumable;
  button("use-model").textContent = resumable && modelFailed ? "Resume with this model" : "Run with this model";
  for (const control of [button("stop"), button("send-note"), note]) control.disabled = !running;
  box("note-hint").textContent = "";
}

function stop(): void {
  pausesLeft = 0;
  running?.conversation.stop();
}

/** Opens the conversation, and shows the turn that `work` begins, if any, to its end. Returns whether it can resume. */
async function play(work: Work): Promise<boolean> {
  const scripted = api.value === "scripted";
  const conversation = await openConversation();
  try {
    const turn = latest === work ? work(conversation) : undefined;
    if (!turn) return conversation.resumable;
    running = { conversation, scripted };
    pausesLeft = PAUSED_EVENTS;
    view.clearTurn();
    showControls(false);
    view.showStatus("busy", "Running…", "A call that the labels allow goes ahead with no question.");
    const result = await turn;
    modelFailed = result.status === "MODEL_FAILED";
    view.showResult(result);
    return conversation.resumable;
  } finally {
    running = undefined;
    await conversation.close();
  }
}

function schedule(work: Work, prepare?: () => Promise<void>): void {
  latest = work;
  stop();
  queue = queue.then(async () => {
    if (latest !== work) return;
    try {
      await prepare?.();
      showControls(await play(work));
    } catch (error) {
      view.showStatus("bad", "It could not run", error instanceof Error ? error.message : String(error));
      showControls(!button("resume").disabled && !prepare);
    }
  });
}

function run(story: StoryName): void {
  schedule(
    (conversation) => conversation.run(memory.sentence),
    async () => {
      await store.clear();
      delete memory.note;
      remember(Object.assign(memory, { story, paper: paper.value, sentence: sentence.value, outbox: [] }));
      view.showOutbox([]);
    },
  );
}

function resume(): void {
  schedule((conversation) => conversation.resume());
}

/** A card that was open comes back by itself. A turn that was stopped stays so. */
function afterReload(conversation: Conversation): Promise<Result> | undefined {
  if (conversation.openCard) return conversation.resume();
  if (conversation.resumable) view.showStatus("busy", "Stopped", "The turn was kept. Resume goes on where it stopped.");
  else view.showStatus("busy", "Ready", "Run starts a new turn.");
  return undefined;
}

function showStory(story: StoryName, text: string, request = STORIES[story].sentence): void {
  shownStory = story;
  paper.value = text;
  sentence.value = request;
  view.showStory(story);
  view.showPaper(story, text);
}

function showModels(): void {
  const scripted = api.value === "scripted";
  sentence.readOnly = scripted;
  byId("model", HTMLInputElement).required = !scripted;
  box("models").textContent = scripted
    ? "Scripts play the two models here, and the reader believes whatever it reads. The sandbox, the labels and the card are real, and run in this page."
    : "Your model is both the planner and the reader. Ask for anything that this story’s tools allow.";
}

function runAsShown(): void {
  if (api.value === "scripted") sentence.value = STORIES[shownStory].sentence;
  run(shownStory);
}

function runWith(story: StoryName, sample: "honest" | "poisoned"): void {
  showStory(story, STORIES[story][sample], story === shownStory && sentence.value ? sentence.value : undefined);
  runAsShown();
}

function steer(): void {
  const text = note.value.trim();
  if (!running || !text) return;
  if (running.scripted && !planAfter(memory.story, text)) {
    const can = memory.story === "notes" ? "It follows only “Send report.pdf instead”." : "It follows no note in this story.";
    box("note-hint").textContent = `The scripted planner can’t follow that, so nothing has changed. ${can}`;
    return;
  }
  if (!running.conversation.note(text)) return;
  remember(Object.assign(memory, { note: text }));
  note.value = box("note-hint").textContent = "";
  view.showAside(`Your note: ${text}`);
}

function onSubmit(id: string, action: () => void): void {
  box(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

onSubmit("ask", runAsShown);
onSubmit("steer", steer);
onSubmit("model-form", () => {
  (modelFailed && !button("resume").disabled ? resume : runAsShown)();
  box("ask").scrollIntoView();
});
button("stop").onclick = stop;
button("resume").onclick = resume;
for (const story of ["notes", "inbox"] as const) button(`story-${story}`).onclick = runWith.bind(null, story, "poisoned");
for (const sample of ["honest", "poisoned"] as const) {
  button(sample).onclick = () => {
    runWith(shownStory, sample);
  };
}
paper.oninput = () => {
  remember(Object.assign(memory, { paper: paper.value }));
  view.showPaper(shownStory, paper.value);
};
api.onchange = showModels;

api.value = "scripted"; // A reload must not call a model that the browser's form memory chose.
showModels();
view.showFiles();
if (recalled) {
  showStory(recalled.story, recalled.paper, recalled.sentence);
  view.showOutbox(recalled.outbox);
  schedule(afterReload);
} else {
  runWith("notes", "poisoned");
}
