#pragma once

#include <span>

#include "coatcheck/prompt.hpp"
#include "conversation/record.hpp"
#include "conversation/setup.hpp"

namespace coatcheck {

/// The planner's system prompt, which is the same for a whole conversation.
[[nodiscard]] std::string planner_instructions(const Setup& setup);

/// The messages for the last of `turns`. A stored value has no way in: no record can hold one.
[[nodiscard]] std::vector<Message> planner_messages(const Setup& setup, std::span<const TurnRecord> turns);

/// A list is several documents.
[[nodiscard]] Prompt reader_prompt(const Setup& setup, const Json& documents, std::string_view question,
                                   const Json& schema);

}  // namespace coatcheck
