#pragma once

// The finder for text that goes out. It reads greedily: a URL cut short here could leak its tail.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace coatcheck::url {

/// Whether an argument of this name holds a URL: `url`, `urls`, `uri`, `link`, `href`, `*_url`, `*Url`.
[[nodiscard]] bool is_locator(std::string_view key);

enum class Place : std::uint8_t {
  locator,  ///< The whole string is one URL, with or without a scheme.
  prose,
  command,  ///< Prose, and also the bare hosts that are given to network programs.
};

/// The URLs that `text` would send out.
[[nodiscard]] std::vector<std::string> outgoing(std::string_view text, Place place);

/// The URLs of `Place::prose`, as parts of `text`: in order, and not overlapping.
[[nodiscard]] std::vector<std::string_view> urls_in_prose(std::string_view text);

/// The URLs of `Place::command`, less the bare hosts.
[[nodiscard]] std::vector<std::string_view> urls_in_code(std::string_view text);

/// Whether `hosts_in_command` knows this program, whose name is in lower case.
[[nodiscard]] bool is_network_program(std::string_view name);

/// The bare hosts of `Place::command`. A best effort, since only a shell can read a command.
[[nodiscard]] std::vector<std::string> hosts_in_command(std::string_view command);

}  // namespace coatcheck::url
