#pragma once

#include <map>
#include <string>

#include "coatcheck/json.hpp"
#include "prompts/type_table.hpp"

namespace coatcheck {

/// The types of several schemas, which share one table.
struct Types {
  TypeTable table;
  /// Those that hold themselves, by the text of all the schemas that they are made of.
  std::map<std::string, TypeTable::Id> recursive;
};

/// The type of the values that fit `schema`, with descriptions, formats and defaults as comments. What a
/// type can't say, such as a bound, is left out. `hint` names it if the schema has no title.
[[nodiscard]] TypeTable::Id read_type(const Json& schema, const std::string& hint, Types& types);

/// `words` on one line, with single spaces.
[[nodiscard]] std::string flattened(std::string_view words);

}  // namespace coatcheck
