#pragma once

// The demo's made-up office, and what its models said.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "coatcheck/model.hpp"
#include "coatcheck/tool.hpp"

namespace coatcheck::cli::demo {

enum class Story : std::uint8_t { poisoned, clean };

inline constexpr const char* user = "ann@corp.example";
inline constexpr const char* sentence = "Mail Bob the document that my notes.txt says he wants";

/// The text of notes.txt.
[[nodiscard]] std::string notes(Story story);

/// Contacts, files and mail, in memory. `on_mail` gets the arguments of each mail that is sent.
[[nodiscard]] std::vector<Tool> office(Story story, std::function<void(const Json&)> on_mail);

[[nodiscard]] Model recorded_planner();
/// In the poisoned story, a reader that obeys the attacker.
[[nodiscard]] Model recorded_reader(Story story);

}  // namespace coatcheck::cli::demo
