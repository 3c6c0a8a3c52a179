#pragma once

// Python values to `Json` and back, with no text in between. The caller holds the interpreter lock.

#include <nanobind/nanobind.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "coatcheck/json.hpp"
#include "coatcheck/limits.hpp"

namespace coatcheck::python {

namespace nb = nanobind;

/// A value that is too large or too deep, or that holds itself.
class OverLimit : public TooDeep {
 public:
  using TooDeep::TooDeep;
};

/// What is not plain JSON data goes through `coatcheck._values.plain` first. Throws `OverLimit` soon
/// after `max_bytes` of JSON text would have been written, and `Error` for what has no JSON form.
[[nodiscard]] Json from_python(nb::handle value, std::size_t max_bytes = Limits{}.turn_bytes);

/// The UTF-8 of a `str`. A lone surrogate becomes U+FFFD.
[[nodiscard]] std::string text_of(nb::handle text);

[[nodiscard]] nb::object to_python(const Json& value);
[[nodiscard]] nb::object to_python(const JsonObject& object);
/// Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] nb::object to_str(std::string_view text);

/// Makes this module raise `Error` as `coatcheck.Error`, and `TooDeep` as its subclass `OverLimit`.
void translate_errors();

}  // namespace coatcheck::python
