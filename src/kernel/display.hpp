#pragma once

#include <string>
#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// `json` as people write it: 98.7, where the serialiser writes 9.87E1. A string is itself.
/// The result is not escaped.
[[nodiscard]] std::string display(const Json& json);

/// `text` with invisible characters escaped, and with each long run of blanks or of one invisible
/// character replaced by its length, so that padding hides nothing. Line feeds stay.
[[nodiscard]] std::string unpadded(std::string_view text);

/// A name that may hold untrusted text: escaped, on one line, and shortened in the middle if long.
[[nodiscard]] std::string safe_name(std::string_view name);

}  // namespace coatcheck
