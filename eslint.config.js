import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores([".deps/", "build*/", "**/build/", "**/dist/", "**/.venv/", "tests/fuzz/"]),
  js.configs.recommended,
  {
    files: ["**/*.{js,mjs,cjs}"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  { files: ["**/*.{ts,mts}"], extends: [typescript.configs.strict] },
  { rules: { eqeqeq: ["error", "smart"] } },
);
