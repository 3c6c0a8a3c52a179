#pragma once

// What people read about a decision: the card, the audit line, and progress.

#include "kernel/rule.hpp"

namespace coatcheck {

/// The card for a call that the rule asks about, without its id.
[[nodiscard]] Card make_card(const Call& call, const Decision& decision);

/// The audit line of a decision. It gives origins by template and number, and holds no value but
/// the last two labels of a refused URL's host. `answer` is the user's, or empty.
[[nodiscard]] JsonObject decision_event(const Call& call, const OriginSet& context,
                                        const std::vector<Finding>& findings, const char* verdict,
                                        std::string_view answer);

/// Adds a label's `trusted`, `readers` and first `origins` to a progress event.
void summarise(const Label& label, JsonObject& event);

}  // namespace coatcheck
