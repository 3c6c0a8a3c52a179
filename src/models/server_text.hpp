#pragma once

// Reading what a server sent, which may have any shape, and quoting it in an error.

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck::models {

using Headers = std::map<std::string, std::string>;

/// The member, or null if `value` is not an object that has it.
[[nodiscard]] const Json& member(const Json& value, std::string_view key);
/// The string, or "" if `value` is not one.
[[nodiscard]] std::string_view string_in(const Json& value);
/// The list, or an empty one if `value` is not one.
[[nodiscard]] const JsonArray& list_in(const Json& value);
/// The value of `text`, or nothing if it is not JSON.
[[nodiscard]] std::optional<Json> json_in(std::string_view text);

[[nodiscard]] std::string without_secrets(std::string_view text, const std::vector<std::string>& secrets);
/// A server's text for a message: without the secrets, short, on one line and safe to print.
[[nodiscard]] std::string excerpt(std::string_view text, const std::vector<std::string>& secrets = {});
/// Such as "1.5 s".
[[nodiscard]] std::string in_seconds(std::chrono::milliseconds time);
/// Such as "HTTP 404".
[[nodiscard]] std::string status_text(long status);

[[nodiscard]] bool is_header_name(std::string_view name);
/// Whether `value` is printable ASCII, and so can't end its header early.
[[nodiscard]] bool is_header_value(std::string_view value);
/// What no error may quote of these headers. Throws `Error` for one that can't be sent.
[[nodiscard]] std::vector<std::string> secrets_in(const Headers& headers);

}  // namespace coatcheck::models
