#pragma once

#include <string>
#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck {

[[nodiscard]] bool is_utf8(std::string_view text);

/// Replaces each byte that is not part of a UTF-8 character with U+FFFD.
void repair_utf8(std::string& text);
/// The same for every string and key, at any depth.
void repair_utf8(Json& value);

}  // namespace coatcheck
