#pragma once

// The commands with which a user goes on with an unfinished turn, ready to be pasted into a shell.

#include <cstdint>
#include <string>

#include "cli/commands.hpp"
#include "coatcheck/turn.hpp"

namespace coatcheck::cli {

enum class Journal : std::uint8_t { none, kept };

[[nodiscard]] std::string how_to_resume(const Arguments& arguments, Journal journal);
[[nodiscard]] std::string how_to_answer(const Arguments& arguments, const Card& card);

}  // namespace coatcheck::cli
