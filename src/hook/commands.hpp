#pragma once

// `coatcheck hook …` and `coatcheck guard replay`: docs/hooks.md. Each returns the exit status, and throws
// `Error` for bad usage or input, which the caller reports on standard error with the status `failed`.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hook/machine.hpp"

namespace coatcheck::hook {

enum class Scope : std::uint8_t { project, user };
enum class Consent : std::uint8_t { ask, given };
enum class Format : std::uint8_t { text, json };

int install(Machine& machine, std::string_view client, Scope scope);
int uninstall(Machine& machine, std::string_view client, Scope scope);
/// Checks the project's hook, or else the user's. With `Scope::user`, only the user's.
int check(Machine& machine, std::string_view client, Scope scope);
/// Lets the refused call with this code be made once.
int allow(Machine& machine, std::string_view code, Consent consent);
/// The hook itself: answers one event of a client.
int run(Machine& machine, std::string_view client, const std::string& config, std::string_view event);
/// With an empty `config`, it goes by the configuration that `install` writes.
int replay(Machine& machine, const std::vector<std::string>& files, const std::string& config, Format format);

}  // namespace coatcheck::hook
