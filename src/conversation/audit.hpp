#pragma once

// The audit line of a decision, and a label in a progress event.

#include "conversation/run.hpp"

namespace coatcheck {

/// The reasons that each permit took off a call.
using Permitted = std::map<const Permit*, std::vector<Finding>>;

/// Reports a decision, unless it is replayed. The line gives origins by template and number, and holds no
/// value but the last two labels of a refused URL's host. `answer` is the user's, or empty.
void audit_decision(Walk& walk, const Call& call, const std::vector<Finding>& findings, const char* verdict,
                    std::string_view answer = "", const Permitted& permitted = {});

/// Adds a label's `trusted`, `readers` and first `origins` to a progress event.
void summarise(const Label& label, JsonObject& event);

}  // namespace coatcheck
