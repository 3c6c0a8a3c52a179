#pragma once

// The form in which a turn's answer is kept: with the label of each part, and nothing else of its sources.

#include "kernel/value.hpp"

namespace coatcheck {

[[nodiscard]] JsonObject pack(const Value& value);
[[nodiscard]] Value unpack(const Json& packed, Origins& origins);

}  // namespace coatcheck
