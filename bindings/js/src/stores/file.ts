// The entry point coatcheck/file-store, for Node.

import { link, mkdir, open, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { newSecret } from "../secret.ts";
import type { OpenStore, Store } from "../types.ts";
import { claim } from "./claims.ts";

export interface FileStoreOptions {
  /** At least 16 secret characters. Defaults to a key that is kept under XDG_STATE_HOME. */
  key?: string;
}

/** For `catch`: turns errors of these codes into undefined. */
function allow(...codes: string[]): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (!codes.includes(error.code ?? "")) throw error;
  };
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
async function writeDurably(path: string, draft: string, text: string, publish: typeof rename): Promise<void> {
  await rm(draft, { force: true });
  try {
    await writeFile(draft, text, { flag: "wx", mode: 0o600, flush: true });
    await publish(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  await syncFolder(dirname(path));
}

async function machineKey(): Promise<string> {
  const home = process.env["XDG_STATE_HOME"];
  const path = join(home?.length ? home : join(homedir(), ".local", "state"), "coatcheck", "javascript.key");
  const key = await readFile(path, "utf8").catch(allow("ENOENT"));
  if (key !== undefined) return key;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${newSecret().slice(0, 16)}.tmp`;
  await writeDurably(path, draft, newSecret(), link).catch(allow("EEXIST")); // Another process made it first.
  return readFile(path, "utf8");
}

function lock(path: string): () => Promise<void> {
  const claimed = claim(path);
  if ("holder" in claimed) {
    throw new Error(`${path} is in use by process ${String(claimed.holder)}; if it is not, remove ${path}.claims`);
  }
  return () => Promise.resolve().then(claimed.release);
}

/** Keeps a conversation in a file that only its owner can read, for one process of this machine at a time. */
export function fileStore(file: string, options: FileStoreOptions = {}): Store {
  const path = resolve(file);
  return {
    async open(): Promise<OpenStore> {
      const key = options.key ?? (await machineKey());
      const close = lock(path);
      try {
        const state = await readFile(path, "utf8").catch(allow("ENOENT"));
        return { key, state, save: (next) => writeDurably(path, `${path}.coatcheck-draft`, next, rename), close };
      } catch (error) {
        await close();
        throw error;
      }
    },
  };
}
