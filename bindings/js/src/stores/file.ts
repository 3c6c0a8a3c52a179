// The entry point coatcheck/file-store, for Node.

import { constants, writeFileSync } from "node:fs";
import { link, mkdir, readFile, realpath, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { newSecret } from "../secret.ts";
import type { JournalWrite, OpenStore, Store } from "../types.ts";
import { claim } from "./claims.ts";
import { allow, readIfPresent, stateFolder, writeDurably } from "./files.ts";

export interface FileStoreOptions {
  /** At least 16 secret characters. Defaults to a key that is kept under XDG_STATE_HOME. */
  key?: string;
}

async function machineKey(): Promise<string> {
  const path = join(stateFolder(), "javascript.key");
  const key = await readIfPresent(path);
  if (key !== undefined) return key;
  await mkdir(stateFolder(), { recursive: true, mode: 0o700 });
  const draft = `${path}.${newSecret().slice(0, 16)}.tmp`;
  await writeDurably(path, newSecret(), link, draft).catch(allow("EEXIST")); // Another process made it first.
  return readFile(path, "utf8");
}

function lock(path: string): () => Promise<void> {
  const claimed = claim(path);
  if ("holder" in claimed) {
    throw new Error(`${path} is in use by process ${String(claimed.holder)}; if it is not, remove ${path}.claims`);
  }
  return () => Promise.resolve().then(claimed.release);
}

async function writeJournal(path: string, text: string, how: JournalWrite): Promise<void> {
  if (how === "replace") return text ? writeDurably(path, text, rename) : rm(path, { force: true });
  // It must be there already: its later lines are worth nothing without its first.
  const flag = constants.O_WRONLY | constants.O_APPEND | constants.O_NOFOLLOW;
  if (how === "commit") return writeFile(path, text, { flag, flush: true });
  // This waits for no disk, and so is quicker than a trip to the thread pool. Node's types lack a numeric flag.
  writeFileSync(path, text, { flag: flag as unknown as string });
}

/**
 * Keeps a conversation in a file, and its journal in FILE.journal. Only their owner can read them, and one
 * process of this machine has them at a time.
 */
export function fileStore(file: string, options: FileStoreOptions = {}): Store {
  const given = resolve(file);
  return {
    async open(): Promise<OpenStore> {
      const key = options.key ?? (await machineKey());
      // All names of the file share one lock, and a save replaces the file, not a link to it.
      const path = (await realpath(given).catch(allow("ENOENT"))) ?? given;
      const close = lock(path);
      try {
        await rm(`${path}.journal.coatcheck-draft`, { force: true }); // A crash at a turn's end leaves it.
        return {
          key,
          state: await readIfPresent(path),
          journal: await readIfPresent(`${path}.journal`),
          save: (state) => writeDurably(path, state, rename),
          saveJournal: (text, how) => writeJournal(`${path}.journal`, text, how),
          close,
        };
      } catch (error) {
        await close();
        throw error;
      }
    },
  };
}
