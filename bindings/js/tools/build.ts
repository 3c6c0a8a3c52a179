// Fills dist/ from the sources and the compiled modules, and build-web/ with the web example.
// Usage: node tools/build.ts FOLDER-OF-THE-MODULES FOLDER-OF-THE-INSTALLED-DEPENDENCIES

import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type BuildOptions } from "esbuild";
import { parse } from "smol-toml";
import { mergeInvokes } from "./invokes.ts";

const modules = resolve(process.argv[2] ?? "");
const dependencies = resolve(process.argv[3] ?? "");
process.chdir(join(import.meta.dirname, ".."));
const ROOT = resolve("../..");
const QUICKJS = "node_modules/@jitl/quickjs-wasmfile-release-sync";
const MODULES = ["core", "lower"];

async function bundle(entry: string, options: BuildOptions, platform = "browser"): Promise<string> {
  const { outputFiles = [] } = await build({
    absWorkingDir: process.cwd(),
    entryPoints: [entry],
    bundle: true,
    write: false,
    format: "esm",
    target: "es2022",
    external: ["node:*"],
    alias: {
      "#platform": `./src/platform/${platform}.ts`,
      "#ready-made": join(modules, "ready_made.json"),
      "#guest-runtime": join(ROOT, "src/plan/guest/main.ts"),
      "#realm-runtime": join(ROOT, "src/worker/realm/main.ts"),
      ...Object.fromEntries(MODULES.map((name) => [`#generated/${name}`, join(modules, `${name}.mjs`)])),
    },
    ...options,
  });
  return outputFiles.map((file) => file.text).join("");
}

/** The loaders are handed compiled modules. Their own way to find a file would mislead a bundler. */
function withoutOwnFiles(script: string): string {
  return script.replace(/new URL\("(?:core|lower|emscripten-module)\.wasm",[^)]*\)\.href/g, `""`);
}

/** Its package compiles it for size. Inlining makes it about a fifth faster. */
function speedUpQuickJs(): void {
  const features = ["bulk-memory", "mutable-globals", "sign-ext", "nontrapping-float-to-int"].map((name) => `--enable-${name}`);
  const inlining = ["--flexible-inline-max-function-size=250", "--always-inline-max-function-size=30", "--inline-functions-with-loops"];
  const files = [join(QUICKJS, "dist/emscripten-module.wasm"), "-o", "dist/quickjs.wasm"];
  execFileSync(join(dependencies, "wasm/bin/wasm-opt"), ["-O3", ...features, ...inlining, ...files], { stdio: "inherit" });
}

function writeReadyMade(): void {
  const folder = join(ROOT, "contracts");
  const files = readdirSync(folder).filter((file) => file.endsWith(".toml"));
  const entries = files.map((file) => [basename(file, ".toml"), parse(readFileSync(join(folder, file), "utf8"))["tools"]]);
  writeFileSync(join(modules, "ready_made.json"), JSON.stringify(Object.fromEntries(entries)));
}

async function writeScripts(): Promise<void> {
  const worker = { minify: true, format: "iife", define: { "import.meta.url": `""` } } as const;
  const scripts = {
    "node.js": bundle("src/index.ts", { minify: true, keepNames: true }, "node"),
    "browser.js": bundle("src/index.ts", { minify: true, keepNames: true }),
    "file-store.js": bundle("src/stores/file.ts", {}),
    "ai-sdk.js": bundle("src/adapters/ai_sdk.ts", {}),
    "openai-agents.js": bundle("src/adapters/openai_agents.ts", {}),
    "cli.js": bundle("src/hook/cli.ts", { minify: true }, "node"),
    "node-worker.cjs": bundle("src/worker/node.ts", worker),
    "browser-worker.js": bundle("src/worker/browser.ts", worker),
  };
  for (const [name, script] of Object.entries(scripts)) writeFileSync(join("dist", name), withoutOwnFiles(await script));
  chmodSync("dist/cli.js", 0o755);
  execFileSync("node_modules/.bin/tsc", ["-p", "tsconfig.types.json"], { stdio: "inherit" });
}

async function writeImages(): Promise<void> {
  // Bundled, so that it gets the same loader of QuickJS as the workers do.
  const booter = join(modules, "boot.mjs");
  writeFileSync(booter, await bundle("tools/boot.ts", {}));
  const { bootImage } = (await import(pathToFileURL(booter).href)) as typeof import("./boot.ts");
  const quickjs = await WebAssembly.compile(readFileSync("dist/quickjs.wasm"));
  for (const [name, entries] of Object.entries({ guest: ["start", "resume"], realm: ["preload", "compute"] })) {
    // Names are kept, since a plan can see those of classes.
    const options = { format: "iife", target: "es2023", minifyWhitespace: true, ignoreAnnotations: true } as const;
    const script = await bundle(`src/worker/inside/${name}.ts`, options);
    writeFileSync(`dist/${name}.bin`, await bootImage(quickjs, script, entries));
  }
}

async function writeExample(): Promise<void> {
  const [source, site] = [join(ROOT, "examples/web"), join(ROOT, "build-web")];
  rmSync(site, { recursive: true, force: true });
  cpSync("dist", join(site, "coatcheck"), { recursive: true, filter: (path) => !/node|cli|file-store|types/.test(path.slice(4)) });
  for (const name of readdirSync(source).filter((file) => /\.(?:html|css|svg)$/.test(file))) {
    cpSync(join(source, name), join(site, name));
  }
  const script = await bundle(join(source, "src/main.ts"), { alias: {}, external: ["coatcheck"] });
  writeFileSync(join(site, "main.js"), script.replaceAll(`from "coatcheck"`, `from "./coatcheck/browser.js"`));
}

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
for (const name of MODULES) mergeInvokes(join(modules, `${name}.wasm`), `dist/${name}.wasm`, join(dependencies, "wasm/bin"));
speedUpQuickJs();
cpSync(join(ROOT, "LICENSE"), "dist/licenses/coatcheck");
cpSync(join(QUICKJS, "LICENSE"), "dist/licenses/quickjs");
cpSync(join(dependencies, "sources/cmarkgfm/third_party/cmark/COPYING"), "dist/licenses/cmark-gfm");
cpSync(join(dependencies, "sources/pynacl/src/libsodium/LICENSE"), "dist/licenses/libsodium");
for (const name of ["ada_url", "tree_sitter", "tree_sitter_bash", "tree_sitter_javascript"]) {
  cpSync(join(dependencies, "sources", name, "LICENSE"), `dist/licenses/${name}`);
}
writeReadyMade();
await writeScripts();
await writeImages();
await writeExample();
