#pragma once

// What the user reads of how a turn went.

#include "conversation/run.hpp"

namespace coatcheck {

/// A fault in words for the user. `line` is the plan's, or 0.
[[nodiscard]] std::string describe(const Fault& fault, std::size_t line);

/// Fills in the answer, its label and its text.
void present(Run& run, const Value& answer, Result& result);

/// Adds what was skipped, since the plan's answer may claim otherwise, and the permit for a blocked call.
void add_remarks(const Run& run, Result& result);

}  // namespace coatcheck
