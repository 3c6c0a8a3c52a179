#pragma once

#include <string>

#include "conversation/setup.hpp"

namespace coatcheck {

/// A tool as the planner reads it: its description, and a call with TypeScript types.
[[nodiscard]] std::string signature_of(const ToolSpec& tool);

}  // namespace coatcheck
