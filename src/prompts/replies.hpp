#pragma once

// Reading what models write. Their thoughts, with any code in them, are skipped.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// The one block of JavaScript in the planner's reply.
[[nodiscard]] std::optional<std::string> plan_in(std::string_view reply);

/// The code of a plan that was saved in a Markdown fence, and any other text as it is.
[[nodiscard]] std::string plan_of_file(std::string_view text);

/// What the reader said. With neither member set, its reply is malformed.
struct Reading {
  bool nothing_found = false;
  /// To check against the schema in order: the answer as written, then with what it quoted unquoted.
  std::vector<Json> candidates;
};

[[nodiscard]] Reading reading_of(std::string_view reply, const Json& schema);

}  // namespace coatcheck
