#pragma once

// What the command line of a network program says about where it connects and what it takes along.

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "guard/outflow.hpp"
#include "guard/shell.hpp"

namespace coatcheck::guard {

struct Transfer {
  std::size_t start = 0;      ///< The index of the program's word, which wrappers such as `sudo` may precede.
  std::vector<Word> targets;  ///< Whole URLs or hosts.
  std::vector<Word> others;   ///< The rest of its arguments.
  std::vector<Word> remote;   ///< The command that it runs over there.
  Cargo cargo = Cargo::none;
  bool has_query = false;  ///< Options added one to the targets.
};

/// Nothing unless `command` runs a network program that is known here.
[[nodiscard]] std::optional<Transfer> transfer_in(const SimpleCommand& command);

/// Whether an HTTP header is made of the usual words alone, as `Accept: application/json` is.
[[nodiscard]] bool is_plain_header(std::string_view header);

}  // namespace coatcheck::guard
