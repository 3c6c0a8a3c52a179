#pragma once

// The table of programs that send nothing, and of those that print only what they read.

#include <string>
#include <string_view>

#include "guard/shell.hpp"

namespace coatcheck::guard {

struct Conduct {
  bool sends_nothing = false;  ///< It contacts no host and starts no program, so it may mention any URL.
  bool prints_only_what_it_read = false;  ///< So its output is a source of copies.
};

/// What the program does with these arguments, wherever its output goes. Neither holds for an unknown one.
[[nodiscard]] Conduct conduct_of(const SimpleCommand& command);

/// The program that `word` names: its file name in lower case, less ".exe".
[[nodiscard]] std::string program_named(std::string_view word);

}  // namespace coatcheck::guard
