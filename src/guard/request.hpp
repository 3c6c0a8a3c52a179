#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "coatcheck/json.hpp"
#include "guard/transcript.hpp"

namespace coatcheck::guard {

/// The fields that coatcheck/guard.hpp lists, less the state. It points into the JSON.
struct Request {
  std::vector<Item> items;
  bool only_new = false;  ///< The items are `new_messages`.
  std::optional<std::string_view> user_words;
  std::optional<std::string_view> answer;
  std::set<std::string> approved;
  bool unattended = false;
  bool untrusted = false;
  bool subagent = false;
  std::string fault;  ///< Why it is malformed, if it is.
};

[[nodiscard]] Request read_request(const Json& request);

}  // namespace coatcheck::guard
