#pragma once

// A card as a terminal shows it: the card's own words around the exact values, in a frame.

#include <cstdint>
#include <string>

#include "cli/output.hpp"
#include "coatcheck/turn.hpp"

namespace coatcheck::cli {

enum class Ids : std::uint8_t { hidden, shown };

/// The card's own call and its later ones, numbered from 1, folded for the stream's terminal.
[[nodiscard]] std::string draw_card(Stream stream, const Card& card, Ids ids = Ids::hidden);

/// The card's own call alone.
[[nodiscard]] std::string draw_call(Stream stream, const Card& card, const std::string& title);

}  // namespace coatcheck::cli
