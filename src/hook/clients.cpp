#include "hook/clients.hpp"

#include <string>

#include "coatcheck/json.hpp"
#include "url/text.hpp"

namespace coatcheck::hook {

std::span<const Client> all_clients() {
  static const std::vector<Client> clients{
      {.id = ClientId::claude_code,
       .name = "claude-code",
       .title = "Claude Code",
       .folder = ".claude",
       .project_file = "settings.local.json",
       .user_file = "settings.json",
       .switches = {"settings.json", "settings.local.json"},
       .system_folders = {"etc/claude-code", "Application Support/ClaudeCode", "Program Files/ClaudeCode"},
       .events = {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"},
       .headless = "claude --no-session-persistence -p",
       .to_start = "Restart Claude Code. It runs no hook where `disableAllHooks` is set.",
       .asks = true,
       .rewrites = true},
      {.id = ClientId::codex,
       .name = "codex",
       .title = "Codex",
       .folder = ".codex",
       .project_file = "hooks.json",
       .user_file = "hooks.json",
       .switches = {"hooks.json", "config.toml"},
       .system_folders = {"etc/codex"},
       .events = {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"},
       .headless = "codex exec --ephemeral --skip-git-repo-check",
       .to_start =
           "Restart Codex, and trust the project and, under /hooks, the four new hooks. Until you do, "
           "Codex skips them without a word."},
      {.id = ClientId::gemini,
       .name = "gemini",
       .title = "Gemini CLI",
       .folder = ".gemini",
       .project_file = "settings.json",
       .user_file = "settings.json",
       .switches = {"settings.json", ".env", "trustedFolders.json"},
       .system_folders = {"etc/gemini-cli", "Application Support/GeminiCli", "ProgramData/gemini-cli"},
       .events = {"SessionStart", "BeforeAgent", "BeforeTool", "AfterTool"},
       .headless = "gemini -p",
       .to_start = "Restart Gemini CLI. It runs hooks only in a folder that you trust, and none where "
                   "`hooksConfig` turns them off."},
      {.id = ClientId::opencode,
       .name = "opencode",
       .title = "OpenCode",
       .folder = ".opencode",
       .project_file = "plugins/coatcheck.ts",
       .user_file = "plugins/coatcheck.ts",
       .switches = {"plugins/coatcheck.ts"},
       .headless = "opencode run --title coatcheck-check",
       .to_start = "Restart OpenCode. It loads no plugin under `--pure`.",
       .rewrites = true}};
  return clients;
}

const Client& client_named(std::string_view name) {
  std::string names;
  for (const Client& client : all_clients()) {
    if (client.name == name) return client;
    names.append(names.empty() ? "" : ", ").append(client.name);
  }
  // The names of their commands and packages.
  if (name == "claude") return client_named("claude-code");
  if (name == "gemini-cli") return client_named("gemini");
  throw Error("there is no hook for `" + text::escape_line(name) + "`: give one of " + names);
}

}  // namespace coatcheck::hook
