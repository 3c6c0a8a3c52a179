#pragma once

// How large a value is, for the limits.

#include "coatcheck/json.hpp"

namespace coatcheck {

/// What `Value::bytes` counts for each part besides its text.
inline constexpr std::size_t bytes_per_part = 8;
/// About what a value takes besides its text.
inline constexpr std::size_t memory_per_part = 160;

/// What `Value::from_json(json)` would give for `bytes()` and `depth()`, and how many values it would make.
struct Extent {
  std::size_t bytes;
  std::size_t depth;
  std::size_t parts = 0;

  [[nodiscard]] std::size_t memory() const { return bytes + parts * memory_per_part; }
};
[[nodiscard]] Extent measure(const Json& json);

}  // namespace coatcheck
