#include "base/extent.hpp"

#include <algorithm>

namespace coatcheck {

Extent measure(const Json& json) {
  Extent extent{bytes_per_part, json.is_structured() ? 1U : 0U, 1};
  const auto add = [&](std::string_view key, const Json& part) {
    const Extent inner = measure(part);
    extent = {extent.bytes + key.size() + inner.bytes, std::max(extent.depth, inner.depth + 1),
              extent.parts + inner.parts};
  };
  if (json.is_string()) extent.bytes += json.get_string().size();
  if (json.is_array()) {
    for (const Json& part : json.get_array()) add("", part);
  } else if (json.is_object()) {
    for (const auto& [key, part] : json.get_object()) add(key, part);
  }
  return extent;
}

}  // namespace coatcheck
