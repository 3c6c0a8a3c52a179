#pragma once

// Showing a card, and turning its answer into grants.

#include "conversation/run.hpp"

namespace coatcheck {

/// Asks about the call that `asked` stands for, and adds a grant for each call that the user said yes or skip
/// to. It adds none if a replay finds that the card was withdrawn. Throws `Fault` for a no, if the turn is
/// parked, or if there is nobody to ask.
Task<void> ask_user(Walk& walk, const Call& call, const Decision& decision, Grant asked);

/// The card for one call, without its id and its later calls.
Task<Card> word_card(Walk& walk, const Call& call, const Decision& decision);

/// Throws `Error` unless `answer` fits `card`.
void check_answer(const Setup& setup, const Card& card, const CardAnswer& answer);

/// Takes back every yes. A skip stays, since its call might otherwise be made unasked.
inline void lapse(std::deque<Grant>& grants) {
  std::erase_if(grants, [](const Grant& grant) { return !grant.binding.empty(); });
}

}  // namespace coatcheck
