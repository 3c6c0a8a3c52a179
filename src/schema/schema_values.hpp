#pragma once

// The keywords of JSON Schema that look at one value and hold no schema.

#include <optional>
#include <string>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// What is wrong with a value, in words taken from the schema alone.
using Complaint = std::optional<std::string>;

/// Checks `value` against all such keywords in `rules`, less `pattern`.
[[nodiscard]] Complaint check_value(const JsonObject& rules, const Json& value);

/// Checks `amount` against the keywords `least` and `most`, both inclusive.
[[nodiscard]] Complaint check_bounds(const JsonObject& rules, double amount, const char* least,
                                     const char* most);

}  // namespace coatcheck
