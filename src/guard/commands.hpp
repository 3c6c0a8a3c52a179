#pragma once

// What a shell command would send out.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "guard/outflow.hpp"

namespace coatcheck::guard {

/// Whether the programs of guard/programs.hpp are taken to be what their names say.
enum class Programs : std::uint8_t { unknown, known };

/// Adds a Bash `script` to `outflow`. One that does not parse is read as `add_code` reads it.
void add_script(std::string_view script, Programs programs, Outflow& outflow);
/// Adds a program with its arguments, which no shell reads.
void add_argument_vector(const std::vector<std::string>& words, Programs programs, Outflow& outflow);

}  // namespace coatcheck::guard
