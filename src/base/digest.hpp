#pragma once

#include <string>
#include <string_view>

namespace coatcheck {

/// HMAC-SHA-256 of `text`, as 64 hexadecimal digits.
[[nodiscard]] std::string digest(std::string_view key, std::string_view text);

}  // namespace coatcheck
