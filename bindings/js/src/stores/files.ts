// Files that outlast a crash, for their owner alone.

import { open, readFile, type rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** For `catch`: turns errors of these codes into undefined. */
export function allow(...codes: string[]): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (!codes.includes(error.code ?? "")) throw error;
  };
}

export function readIfPresent(path: string): Promise<string | undefined> {
  return readFile(path, "utf8").catch(allow("ENOENT"));
}

export function stateFolder(): string {
  const home = process.env["XDG_STATE_HOME"];
  return join(home?.length ? home : join(homedir(), ".local", "state"), "coatcheck");
}

async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return; // It can't open a folder.
  const folder = await open(path);
  try {
    await folder.sync();
  } finally {
    await folder.close();
  }
}

/** Writes `draft`, over any that a killed process left, and has `publish` put it at `path` in one step. */
export async function writeDurably(
  path: string,
  text: string,
  publish: typeof rename,
  draft = `${path}.coatcheck-draft`,
): Promise<void> {
  await rm(draft, { force: true });
  try {
    await writeFile(draft, text, { flag: "wx", mode: 0o600, flush: true });
    await publish(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  await syncFolder(dirname(path));
}
