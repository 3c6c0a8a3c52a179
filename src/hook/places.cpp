#include "hook/places.hpp"

#include "base/digest.hpp"
#include "coatcheck/json.hpp"
#include "url/text.hpp"

namespace coatcheck::hook {
namespace {

/// The folder that the variable names, or else `usual` under the home folder.
std::string folder_from(Machine& machine, const std::string& variable, std::string_view usual) {
  const Process& process = machine.process();
  const std::string named = machine.variable(variable);
  // The XDG specification says to ignore a relative path.
  const bool is_ignored = variable.starts_with("XDG") && !named.starts_with('/') && !process.on_windows;
  if (!named.empty() && !is_ignored) return machine.resolve(process.folder, named);
  if (process.home.empty()) throw Error("neither " + variable + " nor HOME is set");
  return process.home + std::string(usual);
}

}  // namespace

std::string user_folder(Machine& machine, const Client& client) {
  switch (client.id) {
    case ClientId::claude_code:
      return folder_from(machine, "CLAUDE_CONFIG_DIR", "/.claude");
    case ClientId::codex:
      return folder_from(machine, "CODEX_HOME", "/.codex");
    case ClientId::gemini:
      return folder_from(machine, "GEMINI_CLI_HOME", "") + "/.gemini";
    case ClientId::opencode:
      break;
  }
  return folder_from(machine, "XDG_CONFIG_HOME", "/.config") + "/opencode";
}

std::string settings_path(Machine& machine, const Client& client, Scope scope) {
  if (scope == Scope::user) return user_folder(machine, client) + "/" + std::string(client.user_file);
  return machine.process().folder + "/" + std::string(client.folder) + "/" + std::string(client.project_file);
}

std::string config_path(Machine& machine, Scope scope) {
  if (scope == Scope::user)
    return folder_from(machine, "XDG_CONFIG_HOME", "/.config") + "/coatcheck/hook.toml";
  return machine.process().folder + "/" + std::string(config_folder) + "/hook.toml";
}

std::string state_path(Machine& machine) {
  return folder_from(machine, "XDG_STATE_HOME", "/.local/state") + "/coatcheck/hooks";
}

std::string check_mark_path(Machine& machine, const Client& client, const std::string& config) {
  return state_path(machine) + "/checked-" + digest(client.name, config).substr(0, 16);
}

std::optional<std::string> read_saved(Machine& machine, const std::string& path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::optional<std::string> text = machine.read(path);
  if (text && text->starts_with(byte_order_mark)) text->erase(0, byte_order_mark.size());
  return text;
}

void say(Machine& machine, std::string_view text) { machine.write(text::escape_lines(text) + "\n"); }

}  // namespace coatcheck::hook
