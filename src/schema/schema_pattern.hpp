#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace coatcheck {

/// `pattern` as regular expressions for a realm, to be run with the flag `u`; a text fits if it
/// matches any. JSON Schema asks for JavaScript's syntax, but pydantic passes on Python's and Rust's, so
/// those are understood too. They take `\w` and `\b` to cover all scripts, which gives a second reading.
[[nodiscard]] std::vector<std::string> readings_of(std::string_view pattern);

}  // namespace coatcheck
