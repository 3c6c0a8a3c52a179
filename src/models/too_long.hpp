#pragma once

// How servers show that a prompt does not fit the model: in a refusal, or only in the tokens they count.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "coatcheck/prompt.hpp"

namespace coatcheck::models {

enum class Overflow : std::uint8_t {
  none,
  prompt,
  reply_limit,  ///< The prompt fits, but not with the room that the request keeps for the reply.
};

/// `words` are the refusal's message and codes, in lower case.
[[nodiscard]] Overflow overflow_in(long status, std::string_view words);

/// Whether a server that counted `input_tokens` must have dropped a part of the prompt.
[[nodiscard]] bool was_cut(const Prompt& prompt, std::size_t input_tokens);

}  // namespace coatcheck::models
