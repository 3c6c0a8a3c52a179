#pragma once

// What people read about a decision: the card, and the audit line.

#include "kernel/rule.hpp"

namespace coatcheck {

/// The card for a call that the rule asks about, without its id.
[[nodiscard]] Card make_card(const Call& call, const Decision& decision);

/// The audit line of a decision. It gives origins by template and number, and holds no value but
/// the last two labels of a composed URL's host.
[[nodiscard]] JsonObject audit_line(const std::string& tool, const char* verdict,
                                    const std::vector<Finding>& findings);

/// The names of `origins`, safe to print, each once.
[[nodiscard]] std::vector<std::string> names_of(const std::vector<OriginPtr>& origins);

}  // namespace coatcheck
