#pragma once

#include <optional>
#include <set>
#include <string>

#include "kernel/call.hpp"

namespace coatcheck::cards {

struct Action {
  std::string question;             ///< One line.
  std::set<std::string> explained;  ///< The arguments whose ids it has put names to.
};

/// The first line of a card: `says`, or else the contract's template, or else the tool's name and who sees
/// it.
[[nodiscard]] Action action_of(const Call& call, const People& viewers,
                               const std::optional<std::string>& says);

/// The names of the items whose ids the argument holds, or "".
[[nodiscard]] std::string holders_of(const Call& call, const std::string& argument);

}  // namespace coatcheck::cards
