#pragma once

// Reading what models write. Their thoughts, with any code in them, are skipped.

#include <optional>
#include <string>
#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// The one block of JavaScript in the planner's reply.
[[nodiscard]] std::optional<std::string> plan_in(std::string_view reply);

/// The `answer` of the reader's reply, if it is well formed and says `"found": true`.
[[nodiscard]] std::optional<Json> answer_in(std::string_view reply);

}  // namespace coatcheck
