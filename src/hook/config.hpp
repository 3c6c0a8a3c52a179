#pragma once

#include <string>
#include <string_view>

#include "coatcheck/guard.hpp"
#include "hook/machine.hpp"

namespace coatcheck::hook {

/// What `hook install` writes.
inline constexpr std::string_view first_config =
    R"(# The settings of Coatcheck's hook. A change applies from the next call.
include = ["coding"]

[guard]
# Hosts that only you or your organisation run, such as "*.corp.example". Any URL and any data may go there.
own_hosts = ["localhost"]
)";

/// hook.toml, which has those tables of coatcheck.toml that the guard reads.
struct Config {
  /// Throws `Error`.
  Config(std::string_view text, std::string file);
  [[nodiscard]] static Config load(Machine& machine, const std::string& path);

  [[nodiscard]] std::string_view mode() const;

  std::string path;
  JsonObject options;  ///< Of `guard`.
  Guard guard;         ///< It always says `ask` where a user could approve.
};

}  // namespace coatcheck::hook
