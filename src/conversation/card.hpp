#pragma once

// The words of a card. They decide nothing.

#include <optional>

#include "coatcheck/turn.hpp"
#include "kernel/rule.hpp"

namespace coatcheck {

/// The `tool`, `arguments`, `reasons` and `text` of the card for a call. `says` is what the contract's
/// function of that name returned, if it has one.
[[nodiscard]] Card make_card(const Call& call, const Decision& decision, const User& user,
                             const std::optional<std::string>& says);

}  // namespace coatcheck
