#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "kernel/fault.hpp"

namespace coatcheck {

/// Whether each string matches each pattern. The core runs no regular expression: a realm does, under
/// its limits, and with the JavaScript meaning that JSON Schema asks for.
using Matches = std::map<std::pair<std::string, std::string>, std::optional<bool>>;

/// The first way in which `value` does not fit the JSON Schema, in words taken from `schema` alone.
/// A pair that `matches` lacks is added without an answer; the result counts only if none was added.
/// `format`, `unevaluated…` and references outside `schema` are not checked. Throws `Fault` for a
/// schema that refers to itself without end.
[[nodiscard]] std::optional<std::string> misfit(const Json& schema, const Json& value, Matches& matches);

/// Whether `schema` is a JSON Schema, and not, say, an example of the wanted answer.
[[nodiscard]] bool is_schema(const Json& schema);

/// What `$ref` in `schema` points to within `root`, or null.
[[nodiscard]] const Json* follow_reference(const JsonObject& schema, const Json& root);

}  // namespace coatcheck
