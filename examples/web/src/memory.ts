// What the page needs after a reload, besides the conversation itself. The model's key is never in it.

import type { Mail } from "./office.ts";
import { STORIES, type StoryName } from "./stories.ts";

const KEY = "coatcheck-example";

export interface Memory {
  story: StoryName;
  /** The notes or the inbox, as the visitor left them. */
  paper: string;
  sentence: string;
  /** The last note of the turn. */
  note?: string;
  outbox: Mail[];
}

/** Undefined at a first visit. */
export function recall(): Memory | undefined {
  const memory = JSON.parse(localStorage.getItem(KEY) ?? "null") as Memory | null;
  return memory && Object.hasOwn(STORIES, memory.story) ? memory : undefined;
}

export function remember(memory: Memory): void {
  localStorage.setItem(KEY, JSON.stringify(memory));
}
