#pragma once

// Showing a card, and bringing its answer to the gate.

#include "conversation/walker.hpp"

namespace coatcheck {

/// Asks about the gate's call, and has the gate hear the answer. There is none if a replay finds that the
/// card was withdrawn. Throws `Fault` for a no, if the turn is parked, or if there is nobody to ask.
Task<void> ask_user(Walker& walker, Gate& gate);

/// The card for one call, without its id and its later calls.
Task<Card> word_card(Walker& walker, const Gate& gate);

/// Throws `Error` unless `answer` fits `card`.
void check_answer(const Setup& setup, const Card& card, const CardAnswer& answer);

}  // namespace coatcheck
