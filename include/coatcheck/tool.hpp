#pragma once

#include <cstddef>
#include <functional>
#include <stop_token>
#include <string>

#include "coatcheck/json.hpp"

namespace coatcheck {

struct Tool {
  std::string name;
  std::string description;  ///< Reaches the planner, so it must be text that the user trusts.
  Json input_schema;        ///< JSON Schema, or null for any object.
  Json output_schema;       ///< JSON Schema, or null.
  Json contract;            ///< An object with the keys of docs/contracts.md, or null for none.
  /// Returns the result, or throws to fail. The exception's text is untrusted, like a result.
  std::function<Json(const Json& arguments, std::stop_token)> call;

  // Contract keys for what only the app knows. If one throws, the turn ends as `BLOCKED`.
  /// "user", "anyone", or a list of addresses and groups. Under `each` it is asked about each item.
  std::function<Json(const Json& result, const Json& arguments)> readers;
  /// Who sees the call besides its recipients, in the same form.
  std::function<Json(const Json& arguments)> audience;
  /// The documents that the call discloses by id: a list of `{"name", "readers"}`.
  std::function<Json(const Json& arguments)> carries;
  /// The first line of the call's card, such as "Delete the file report.pdf".
  std::function<std::string(const Json& arguments)> says;

  /// How many calls may be open at once, each on a thread of its own.
  std::size_t concurrency = 1;
};

}  // namespace coatcheck
