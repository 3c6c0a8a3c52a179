#pragma once

// Where the hook's files are, and how its commands read and report.

#include <optional>
#include <string>
#include <string_view>

#include "hook/clients.hpp"
#include "hook/commands.hpp"

namespace coatcheck::hook {

/// The folder of a project's configuration.
inline constexpr std::string_view config_folder = ".coatcheck";

/// The folder of the client's settings for the user.
[[nodiscard]] std::string user_folder(Machine& machine, const Client& client);
/// The client's file that holds the hook.
[[nodiscard]] std::string settings_path(Machine& machine, const Client& client, Scope scope);
[[nodiscard]] std::string config_path(Machine& machine, Scope scope);
/// The folder of all that the hooks remember.
[[nodiscard]] std::string state_path(Machine& machine);
/// The file that the hook makes when it gets the prompt of `hook check`.
[[nodiscard]] std::string check_mark_path(Machine& machine, const Client& client, const std::string& config);

/// A file that a user saved, without its byte-order mark.
[[nodiscard]] std::optional<std::string> read_saved(Machine& machine, const std::string& path);
/// Writes `text` and a line feed to standard output, with control and invisible characters escaped.
void say(Machine& machine, std::string_view text);

}  // namespace coatcheck::hook
