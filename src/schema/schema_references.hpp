#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// The array or object under `keyword`, or an empty one.
[[nodiscard]] const JsonArray& list_at(const JsonObject& schema, std::string_view keyword);
[[nodiscard]] const JsonObject& table_at(const JsonObject& schema, std::string_view keyword);

struct ItemSchemas {
  const JsonArray& first;
  const Json* rest;  ///< Null if the schema says nothing of further items.
};

/// The schemas of an array's items, in the spelling of 2020-12 or the earlier one.
[[nodiscard]] ItemSchemas item_schemas(const JsonObject& schema);

/// Whether the value of `keyword` is made of schemas.
[[nodiscard]] bool holds_schemas(std::string_view keyword);

/// Calls `visit` with each schema directly inside `schema`, definitions included.
void each_subschema(const JsonObject& schema, const std::function<void(const Json&)>& visit);

/// Follows references within one schema, which must outlive this object: JSON pointers, `$id`s and
/// anchors. Nothing is ever fetched. The schema is indexed when the first reference is met.
class References {
 public:
  explicit References(const Json& root) : root_(root) {}

  /// What `$ref` or `$dynamicRef`, as `keyword` says, points to from `schema`, or null. `path` has the
  /// schemas through which the check came here, outermost first; a `$dynamicRef` depends on them.
  [[nodiscard]] const Json* target(const JsonObject& schema, std::string_view keyword = "$ref",
                                   std::span<const JsonObject* const> path = {});

 private:
  void index(const Json& schema, std::string base);
  const Json* find(const std::string& address);

  const Json& root_;
  std::map<const JsonObject*, std::string> bases_;
  std::map<std::string, const Json*> named_;  ///< By "address#" or "address#anchor".
  std::map<std::string, const Json*> dynamic_anchors_;
};

}  // namespace coatcheck
