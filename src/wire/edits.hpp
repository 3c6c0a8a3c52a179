#pragma once

#include "kernel/value.hpp"

namespace coatcheck {

/// Each of the first three gives a new array or object, with the label of the old one's shape over it, in
/// logarithmic time and memory. They serve what a computation returns.
class Edits {
 public:
  [[nodiscard]] static Value slice(const Value& array, std::size_t from, std::size_t to);
  [[nodiscard]] static Value concat(const Value& first, const Value& second);
  /// With no `member`, the name is taken out.
  [[nodiscard]] static Value with(const Value& object, const std::string& name, std::optional<Value> member);

  /// The indexes of the parts whose birth is `birth` or later.
  [[nodiscard]] static std::vector<std::size_t> born_since(const Value& value, std::uint64_t birth);
};

}  // namespace coatcheck
