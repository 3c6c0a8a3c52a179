#pragma once

// The audit line of a decision, and a label in a progress event.

#include "conversation/walker.hpp"

namespace coatcheck {

/// Reports a decision, unless it is replayed. The line gives origins by template and number, and holds no
/// value but the last two labels of a refused URL's host. `answer` is the user's, or empty.
void audit_decision(Run& run, const Gate& gate, const std::vector<Finding>& findings, const char* verdict,
                    std::string_view answer = "", const Permitted& permitted = {});

/// Waits for `work`, and reports a block if the call can't be judged.
Task<void> audit_if_blocked(const Walker& walker, const Gate& gate, Task<void> work);

/// Adds a label's `trusted`, `readers` and first `origins` to a progress event.
void summarise(const Label& label, JsonObject& event);

}  // namespace coatcheck
