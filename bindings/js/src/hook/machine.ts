// The `Machine` of src/hook/machine.hpp, for Node on Linux, macOS and Windows.

import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { claim } from "../stores/claims.ts";

const ON_WINDOWS = process.platform === "win32";
const PRIVATE = 0o600;
const MOST_LINKS = 40;

let locked = -1;

export function withForwardSlashes(path: string): string {
  return ON_WINDOWS ? path.replaceAll("\\", "/") : path;
}

/** Node's own path has its version in it under Homebrew, so a link to it on PATH lasts longer. */
function nodePath(): string {
  const links = (ON_WINDOWS ? "" : (process.env["PATH"] ?? "")).split(":").map((folder) => join(folder, "node"));
  const lasting = links.filter((link) => /^\/(?:opt\/homebrew|usr\/local|home\/linuxbrew\/\.linuxbrew)\/bin\/node$/.test(link));
  return lasting.find((link) => followed(link) === process.execPath) ?? process.execPath;
}

export function thisProcess(): object {
  return {
    program: [nodePath(), fileURLToPath(import.meta.url)].map(withForwardSlashes),
    folder: withForwardSlashes(process.cwd()),
    home: withForwardSlashes(homedir()),
    now: Date.now(),
    onWindows: ON_WINDOWS,
  };
}

function sleep(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

function makeFolderFor(path: string): void {
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
}

/** A link to a file that does not exist yet still leads there. */
function followed(path: string, links = 0): string {
  if (fs.existsSync(path)) return fs.realpathSync.native(path);
  if (dirname(path) === path || links > MOST_LINKS) return path;
  const folder = followed(dirname(path), links);
  const real = join(folder, basename(path));
  if (!fs.existsSync(folder) || !fs.lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink()) return real;
  return followed(resolve(folder, fs.readlinkSync(real)), links + 1);
}

/** A standard stream may be a pipe or a terminal that is not ready. */
function patiently(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      sleep(10);
    }
  }
}

export const machine = {
  variable: (name: string): string => process.env[name] ?? "",
  exists: (path: string): boolean => fs.statSync(path, { throwIfNoEntry: false }) !== undefined,
  read: (path: string): Uint8Array => fs.readFileSync(path),

  replace(path: string, bytes: Uint8Array): void {
    const draft = `${path}.coatcheck-draft${String(process.pid)}`;
    makeFolderFor(path);
    try {
      fs.writeFileSync(draft, bytes, { flag: "wx", mode: PRIVATE });
      fs.chmodSync(draft, fs.statSync(path, { throwIfNoEntry: false })?.mode ?? PRIVATE);
      fs.renameSync(draft, path);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  },
  append(path: string, bytes: Uint8Array): void {
    makeFolderFor(path);
    fs.appendFileSync(path, bytes, { mode: PRIVATE });
  },
  remove(path: string): void {
    fs.rmSync(path, { force: true });
  },
  resolve(base: string, path: string): string {
    try {
      // Not `resolve`, which would work out `..` before it has followed the link in front of it.
      return withForwardSlashes(followed(isAbsolute(path) ? path : `${base}/${path}`));
    } catch {
      return withForwardSlashes(resolve(base, path)); // Any word of a command comes here, and many are no paths.
    }
  },
  filesUnder(path: string): { files: string[] } | null {
    if (!fs.statSync(path, { throwIfNoEntry: false })?.isDirectory()) return null;
    const entries = fs.readdirSync(path, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    return { files: entries.map((entry) => withForwardSlashes(join(entry.parentPath, entry.name))) };
  },

  openLocked(path: string): number {
    makeFolderFor(path);
    // Two that claim it at the same moment both back off, so each waits for a time of its own.
    while ("holder" in claim(path)) sleep(1 + Math.random() * 30);
    locked = fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_CREAT, PRIVATE);
    return fs.fstatSync(locked).size;
  },
  readAt(offset: number, size: number): Uint8Array {
    const bytes = new Uint8Array(size);
    return bytes.subarray(0, fs.readSync(locked, bytes, 0, size, offset));
  },
  writeAt(offset: number, bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length; ) done += fs.writeSync(locked, bytes, done, bytes.length - done, offset + done);
  },

  run(line: string, input: Uint8Array): { status: number; output: string } {
    const options = { input, encoding: "utf8", timeout: 60_000, killSignal: "SIGKILL" } as const;
    const { status, output, error } = ON_WINDOWS
      ? spawnSync("powershell.exe", ["-NoProfile", "-NonInteractive", "-Command", line], options)
      : spawnSync("/bin/sh", ["-c", line], options);
    return { status: status ?? -1, output: status === null && error ? error.message : output.join("") };
  },
  write(stream: number, bytes: Uint8Array): void {
    // The console of Windows takes text, not bytes of UTF-8.
    if (ON_WINDOWS && stream === 1 && process.stdout.isTTY) process.stdout.write(Buffer.from(bytes).toString());
    else for (let done = 0; done < bytes.length; ) done += patiently(() => fs.writeSync(stream, bytes, done));
  },
  readLine(): Uint8Array {
    const bytes = new Uint8Array(256);
    const size = patiently(() => fs.readSync(0, bytes));
    return bytes.subarray(0, bytes.includes(10) ? bytes.indexOf(10) : size);
  },
};
