#pragma once

// Reading JSON that someone else wrote.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck::guard {

/// The member `key` of `value`; null if there is none or `value` is no object.
[[nodiscard]] const Json& member(const Json& value, std::string_view key);

/// A member that is a string, or else empty.
[[nodiscard]] std::string_view text_of(const Json& value, std::string_view key);

// These throw `Error` for a member of another type than theirs or null.
[[nodiscard]] std::optional<std::string_view> optional_text(const Json& value, std::string_view key);
[[nodiscard]] bool flag(const Json& value, std::string_view key);
[[nodiscard]] std::vector<std::string> texts_of(const Json& value, const std::string& key);

/// Visits every key, string and number in `value`.
void for_each_text(const Json& value, const std::function<void(std::string_view)>& visit);

/// Whether an object in `text`, which parsed to `value`, has a key twice. A tool's parser might keep the
/// other one.
[[nodiscard]] bool repeats_key(std::string_view text, const Json& value);

}  // namespace coatcheck::guard
