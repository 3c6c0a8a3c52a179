#pragma once

#include "conversation/run.hpp"

namespace coatcheck {

struct Called {
  Value result;          ///< Gone, if the call was not made and there is no earlier result.
  bool skipped = false;  ///< By the user, or because a resume with no journal found that it was made.
};

/// The only way to a tool. Returns the labelled result, or throws `Fault`.
Task<Called> call_tool(Walk& walk, const ToolSpec& tool, Value arguments);

}  // namespace coatcheck
