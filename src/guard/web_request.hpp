#pragma once

// The arguments of a tool that takes an HTTP request in parts.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck::guard {

struct WebRequest {
  std::optional<std::string> url;       ///< If it is not simply a locator's value.
  std::vector<std::string_view> parts;  ///< The keys that `url` was made of.
  std::string_view other_host;          ///< A `host` beside a locator that has its own.
  bool has_data = false;                ///< There is a body, a file or a telling header.
};

/// Reads the members of one object. The result points into it.
[[nodiscard]] WebRequest web_request_in(const JsonObject& arguments);

/// Whether a locator of this name says where a request goes, as `image_url` does not.
[[nodiscard]] bool is_destination(std::string_view key);

}  // namespace coatcheck::guard
