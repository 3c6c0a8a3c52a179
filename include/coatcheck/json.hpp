#pragma once

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

namespace coatcheck {

/// Boost.JSON keeps members in order, as JavaScript does, and finds them in constant time.
using Json = boost::json::value;
using JsonObject = boost::json::object;
using JsonArray = boost::json::array;

/// Bad input or misuse by the app: one line that names the cause. A plan's faults are never thrown.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Text that is JSON, but nested more deeply than `parse_json` reads.
class TooDeep : public Error {
 public:
  using Error::Error;
};

/// Throws `Error` unless `text` is JSON in UTF-8, at most 1,000 levels deep. An escaped lone
/// surrogate becomes U+FFFD.
[[nodiscard]] Json parse_json(std::string_view text);

[[nodiscard]] std::string to_text(const Json& value);

}  // namespace coatcheck
