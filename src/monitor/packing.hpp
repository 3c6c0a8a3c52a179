#pragma once

// The form in which a turn's answer is kept: with the label of each part, and nothing else of its sources.

#include "kernel/value.hpp"

namespace coatcheck {

[[nodiscard]] JsonObject pack(const Value& value);
/// For a turn with no answer. That there is none, and why, may depend on anything that it read.
[[nodiscard]] JsonObject pack_none(Origins& origins);
[[nodiscard]] Value unpack(const Json& packed, Origins& origins);

}  // namespace coatcheck
