#pragma once

// The two small languages of contracts: JSON pointers that may hold `*`, and templates.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// Calls `visit` with each part of `root` that `pointer` names.
void select(const Json& root, std::string_view pointer, const std::function<void(const Json&)>& visit);

/// A string itself, or a number's digits.
[[nodiscard]] std::optional<std::string> as_name(const Json& json);

struct Filled {
  std::string text;      ///< With "?" for what is missing.
  bool complete = true;  ///< Nothing was missing.
  std::vector<std::pair<std::string_view, std::string>>
      arguments;  ///< The names and values of the arguments that it used; "" for a missing one.
};

/// Replaces `{name}` with that argument and `{/pointer}` with that part of `result`.
[[nodiscard]] Filled fill(std::string_view pattern, const Json& arguments, const Json& result);

}  // namespace coatcheck
