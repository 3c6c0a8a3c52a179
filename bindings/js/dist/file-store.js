// src/stores/file.ts
import { link, mkdir, open, readdir, readFile, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

// src/secret.ts
function newSecret() {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// src/stores/file.ts
function allow(...codes) {
  return (error) => {
    if (!codes.includes(error.code ?? "")) throw error;
  };
}
async function syncFolder(path) {
  if (process.platform === "win32") return;
  const folder = await open(path);
  try {
    await folder.sync();
  } finally {
    await folder.close();
  }
}
async function writeDurably(path, text, publish) {
  const draft = `${path}.${newSecret().slice(0, 16)}.tmp`;
  try {
    await writeFile(draft, text, { flag: "wx", mode: 384, flush: true });
    await publish(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  await syncFolder(dirname(path));
}
async function machineKey() {
  const home = process.env["XDG_STATE_HOME"];
  const path = join(home?.length ? home : join(homedir(), ".local", "state"), "coatcheck", "javascript.key");
  const key = await readFile(path, "utf8").catch(allow("ENOENT"));
  if (key !== void 0) return key;
  await mkdir(dirname(path), { recursive: true, mode: 448 });
  await writeDurably(path, newSecret(), link).catch(allow("EEXIST"));
  return readFile(path, "utf8");
}
function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error.code !== "ESRCH";
  }
}
async function lock(path) {
  const folder = `${path}.claims`;
  const own = `${String(process.pid)}-${newSecret().slice(0, 16)}`;
  const unlock = async () => {
    await rm(join(folder, own), { recursive: true, force: true });
    await rmdir(folder).catch(allow("ENOTEMPTY", "ENOENT"));
  };
  await mkdir(join(folder, own), { recursive: true, mode: 448 });
  for (const claim of await readdir(folder)) {
    if (claim === own) continue;
    const pid = Number.parseInt(claim);
    if (isRunning(pid)) {
      await unlock();
      throw new Error(`${path} is in use by process ${String(pid)}; if it is not, remove ${folder}`);
    }
    await rm(join(folder, claim), { recursive: true, force: true });
  }
  return unlock;
}
function fileStore(file, options = {}) {
  const path = resolve(file);
  return {
    async open() {
      const key = options.key ?? await machineKey();
      const close = await lock(path);
      try {
        const state = await readFile(path, "utf8").catch(allow("ENOENT"));
        return { key, state, save: (next) => writeDurably(path, next, rename), close };
      } catch (error) {
        await close();
        throw error;
      }
    }
  };
}
export {
  fileStore
};
