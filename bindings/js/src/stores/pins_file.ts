import { mkdir, rename } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CoatcheckError } from "../errors.ts";
import type { PinsUpdate } from "./browser.ts";
import { claim } from "./claims.ts";
import { readIfPresent, stateFolder, writeDurably } from "./files.ts";

const PATIENCE_MS = 10_000;

async function waitForLock(path: string): Promise<() => void> {
  const end = performance.now() + PATIENCE_MS;
  for (;;) {
    const claimed = claim(path);
    if ("release" in claimed) return claimed.release;
    if (performance.now() > end) {
      throw new CoatcheckError(`${path} is in use by process ${String(claimed.holder)}; if it is not, remove ${path}.claims`);
    }
    await sleep(10 + 40 * Math.random()); // Two that claim at once both step back.
  }
}

/** The default is not the command's own file, whose lock Node can't take. */
export async function updatePins(file: string | undefined, update: PinsUpdate): Promise<void> {
  const path = resolve(file ?? join(stateFolder(), "javascript-pins.json"));
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const release = await waitForLock(path);
  try {
    const text = update(await readIfPresent(path), path);
    if (text) await writeDurably(path, text, rename);
  } finally {
    release();
  }
}
