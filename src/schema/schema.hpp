#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernel/fault.hpp"

namespace coatcheck {

/// Whether each string matches each pattern. The core runs no regular expression: a realm does, under
/// its limits, as JavaScript with the flag `u`.
using Matches = std::map<std::pair<std::string, std::string>, std::optional<bool>>;

/// The first way in which `value` does not fit the JSON Schema, in words taken from `schema` alone.
/// A pair that `matches` lacks is added without an answer; the result counts only if none was added.
/// The keywords are those of 2020-12, with their older spellings. Throws `Fault` for a schema that refers
/// to itself without end.
[[nodiscard]] std::optional<std::string> misfit(const Json& schema, const Json& value, Matches& matches);

/// Whether `schema` is a JSON Schema, and not, say, an example of the wanted answer.
[[nodiscard]] bool is_schema(const Json& schema);

/// The keywords in `schema` that `misfit` passes over, sorted: unknown ones, and references that lead
/// nowhere within it. Those that only describe, such as `title`, `format` and `x-…`, are not listed.
[[nodiscard]] std::vector<std::string> unchecked_keywords(const Json& schema);

}  // namespace coatcheck
