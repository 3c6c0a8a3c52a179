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
/// The same, shortened to `kept` characters at each end.
[[nodiscard]] std::string shortened(std::string_view name, std::size_t kept);

/// What a document calls itself, by the usual keys; "" if it does not. For cards alone: neither is trusted.
[[nodiscard]] std::string id_of(const Json& document);
[[nodiscard]] std::string title_of(const Json& document);

}  // namespace coatcheck
