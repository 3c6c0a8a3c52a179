#include "prompts/unquote.hpp"

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "schema/schema_references.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

/// The schemas that may apply to one value.
using Schemas = std::vector<const JsonObject*>;

const Json* member(const JsonObject* object, std::string_view key) {
  return object == nullptr ? nullptr : object->if_contains(key);
}

const JsonArray* list(const JsonObject& schema, std::string_view key) {
  const Json* found = schema.if_contains(key);
  return found == nullptr ? nullptr : found->if_array();
}

/// `starts`, and all that they refer to or combine.
Schemas reach(std::vector<const Json*> starts, References& references) {
  Schemas all;
  std::unordered_set<const Json*> visited;
  while (!starts.empty()) {
    const Json* next = starts.back();
    starts.pop_back();
    if (next == nullptr || !next->is_object() || !visited.insert(next).second) continue;
    const JsonObject& schema = next->get_object();
    all.push_back(&schema);
    starts.push_back(references.target(schema));
    for (const char* keyword : {"anyOf", "oneOf", "allOf"}) {
      if (const JsonArray* parts = list(schema, keyword)) {
        for (const Json& part : *parts) starts.push_back(&part);
      }
    }
  }
  return all;
}

std::string_view type_of(const Json& value) {
  if (value.is_number()) return "number";
  if (value.is_bool()) return "boolean";
  if (value.is_string()) return "string";
  return value.is_array() ? "array" : value.is_object() ? "object" : "null";
}

bool names_type(const JsonObject& schema, std::string_view type) {
  const auto is_name = [&](const Json& name) {
    return name == Json(type) || (type == "number" && name == "integer");
  };
  const auto is_example = [&](const Json& value) { return type_of(value) == type; };
  if (const JsonArray* names = list(schema, "type")) return std::ranges::any_of(*names, is_name);
  if (const Json* name = schema.if_contains("type")) return is_name(*name);
  if (const JsonArray* values = list(schema, "enum")) return std::ranges::any_of(*values, is_example);
  return schema.contains("const") && is_example(schema.at("const"));
}

const Json* of_item(const JsonObject& schema, std::size_t index) {
  for (const char* keyword : {"prefixItems", "items"}) {
    if (const JsonArray* tuple = list(schema, keyword); tuple != nullptr && index < tuple->size())
      return &(*tuple)[index];
  }
  return schema.if_contains("items");
}

const Json* of_member(const JsonObject& schema, std::string_view key) {
  const Json* properties = schema.if_contains("properties");
  const Json* named = properties == nullptr ? nullptr : member(properties->if_object(), key);
  return named == nullptr ? schema.if_contains("additionalProperties") : named;
}

void unquote(Json& value, const Schemas& schemas, References& references, int depth) {
  constexpr int deepest = 100;
  if (schemas.empty() || depth > deepest) return;
  const auto wants = [&](std::string_view type) {
    return std::ranges::any_of(schemas, [&](const JsonObject* schema) { return names_type(*schema, type); });
  };
  if (value.is_string() && !wants("string")) {
    const std::string_view text = value.get_string();
    std::optional<Json> meant =
        as_json(text::is_listed(text, "True False TRUE FALSE") ? text::lower(text) : text);
    if (meant && wants(type_of(*meant))) value = std::move(*meant);
  }
  const auto descend = [&](Json& part, const auto& schema_of) {
    std::vector<const Json*> starts;
    for (const JsonObject* schema : schemas) starts.push_back(schema_of(*schema));
    unquote(part, reach(std::move(starts), references), references, depth + 1);
  };
  if (JsonArray* items = value.if_array()) {
    for (std::size_t i = 0; i < items->size(); ++i)
      descend((*items)[i], [i](const JsonObject& schema) { return of_item(schema, i); });
  } else if (JsonObject* members = value.if_object()) {
    for (auto& entry : *members)
      descend(entry.value(), [&](const JsonObject& schema) { return of_member(schema, entry.key()); });
  }
}

}  // namespace

std::optional<Json> as_json(std::string_view text) {
  try {
    return parse_json(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Json unquoted(Json value, const Json& schema) {
  References references(schema);
  unquote(value, reach({&schema}, references), references, 0);
  return value;
}

}  // namespace coatcheck
