// Node has no file locks. Each contender leaves its claim in a folder and only then looks for others, so
// two can never both go on, and the claim of a killed process is seen to be dead.

import { mkdirSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { newSecret } from "../secret.ts";

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? "";
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

/** Removed at exit, since a later process can have this one's id: in a container it nearly always does. */
const ownClaims = new Set<string>();
process.on("exit", () => {
  for (const own of ownClaims) rmSync(own, { recursive: true, force: true });
});

/** Takes the lock of `path` until it is released or the process ends, or else says which process has it. */
export function claim(path: string): { release: () => void } | { holder: number } {
  const folder = `${path}.claims`;
  const own = join(folder, `${String(process.pid)}-${newSecret().slice(0, 16)}`);
  const withdraw = (): void => {
    ownClaims.delete(own);
    rmSync(own, { recursive: true, force: true });
  };
  ownClaims.add(own);
  mkdirSync(own, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(folder)) {
    if (join(folder, name) === own) continue;
    const holder = Number.parseInt(name);
    if (isRunning(holder)) {
      withdraw();
      return { holder };
    }
    rmSync(join(folder, name), { recursive: true, force: true });
  }
  return {
    release() {
      withdraw();
      try {
        rmdirSync(folder);
      } catch (error) {
        if (!["ENOTEMPTY", "ENOENT"].includes(codeOf(error))) throw error;
      }
    },
  };
}
