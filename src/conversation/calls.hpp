#pragma once

// The two commands that reach outside. Each returns its labelled result or throws `Fault`.

#include "conversation/session.hpp"

namespace coatcheck {

struct Called {
  Value result;
  bool skipped = false;  ///< The ledger had it, or the plan is only being rebuilt.
};

/// The only way to a tool: the ledger, the rule, a card, the saved entry, and then the call.
Task<Called> call_tool(Run& run, const ToolSpec& tool, Value arguments);

/// `schema` is undefined for a string.
Task<Value> ask_reader(Run& run, Value documents, Value question, Value schema);

}  // namespace coatcheck
