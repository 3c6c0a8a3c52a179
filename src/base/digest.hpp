#pragma once

#include <string>
#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// HMAC-SHA-256 of `text`, as 64 hexadecimal digits.
[[nodiscard]] std::string digest(std::string_view key, std::string_view text);
/// The same for a value. Only equal values, whatever the order of their members, come out the same.
[[nodiscard]] std::string digest_of(std::string_view key, const Json& value);

/// Of an object's members. It must count wherever one request's reply may serve another, since it can be a
/// secret.
enum class Order : bool { ignored, counts };

/// Like `digest_of` and faster, but with no key: for telling values apart in memory, or under a seal.
[[nodiscard]] std::string fingerprint(const Json& value, Order order = Order::ignored);

}  // namespace coatcheck
