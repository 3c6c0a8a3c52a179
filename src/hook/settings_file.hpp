#pragma once

// A client's file of settings, which is JSON that people edit.

#include <string>
#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck::hook {

/// Takes comments, trailing commas and an empty file. Throws `Error` unless it is an object.
[[nodiscard]] JsonObject parse_settings(std::string_view text, const std::string& path);

/// Requires a text that `parse_settings` takes.
[[nodiscard]] bool has_comments(std::string_view text);

/// With a member on each line, and the indentation and line ends of the `earlier` text.
[[nodiscard]] std::string format_settings(const JsonObject& settings, std::string_view earlier);

}  // namespace coatcheck::hook
