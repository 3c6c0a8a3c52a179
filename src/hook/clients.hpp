#pragma once

// What differs between the coding agents, as one table.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace coatcheck::hook {

enum class ClientId : std::uint8_t { claude_code, codex, gemini, opencode };

struct Client {
  ClientId id;
  std::string_view name;   ///< On the command line.
  std::string_view title;  ///< In prose.

  std::string_view folder;        ///< Of its settings, in a project.
  std::string_view project_file;  ///< The file in that folder that gets the hook.
  std::string_view user_file;     ///< The same, in the user's folder.
  /// The files in either folder that can turn a hook off.
  std::vector<std::string_view> switches;
  std::vector<std::string_view> system_folders;  ///< Those of the settings for a whole machine.
  std::vector<std::string_view> events;          ///< Those that the hook is installed for.

  std::string_view headless;  ///< The command that answers one prompt.
  std::string_view to_start;  ///< What the user must do before the hook runs.

  bool asks = false;      ///< It puts a hook's question to the user, whatever its own settings allow.
  bool rewrites = false;  ///< A hook can change a call's arguments without allowing the call.
};

[[nodiscard]] std::span<const Client> all_clients();
/// Throws `Error`.
[[nodiscard]] const Client& client_named(std::string_view name);

}  // namespace coatcheck::hook
