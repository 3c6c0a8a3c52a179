#include "schema/schema_references.hpp"

#include <ada.h>

#include <algorithm>
#include <array>

namespace coatcheck {
namespace {

/// Keywords that hold one schema or a list of them.
constexpr std::array applicators{"allOf",
                                 "anyOf",
                                 "oneOf",
                                 "not",
                                 "if",
                                 "then",
                                 "else",
                                 "items",
                                 "prefixItems",
                                 "additionalItems",
                                 "contains",
                                 "unevaluatedItems",
                                 "additionalProperties",
                                 "propertyNames",
                                 "unevaluatedProperties"};
/// Keywords that hold schemas by name.
constexpr std::array tables{"properties", "patternProperties", "dependentSchemas", "dependencies",
                            "$defs",      "definitions"};

/// The address of a schema that gives itself none.
constexpr const char* nameless = "schema://root/";

const boost::json::string* text_at(const JsonObject& schema, std::string_view keyword) {
  const Json* text = schema.if_contains(keyword);
  return text != nullptr ? text->if_string() : nullptr;
}

/// `reference` as an absolute address that has a `#`, or empty if it is not a URI.
std::string resolved(std::string_view reference, const std::string& base) {
  if (reference.starts_with('#')) return base + std::string(reference);
  const auto from = ada::parse<ada::url_aggregator>(base);
  const auto url = ada::parse<ada::url_aggregator>(reference, from ? &*from : nullptr);
  return url ? std::string(url->get_href()) + (url->has_hash() ? "" : "#") : "";
}

}  // namespace

const JsonArray& list_at(const JsonObject& schema, std::string_view keyword) {
  static const JsonArray none;
  const Json* list = schema.if_contains(keyword);
  return list != nullptr && list->is_array() ? list->get_array() : none;
}

const JsonObject& table_at(const JsonObject& schema, std::string_view keyword) {
  static const JsonObject none;
  const Json* table = schema.if_contains(keyword);
  return table != nullptr && table->is_object() ? table->get_object() : none;
}

ItemSchemas item_schemas(const JsonObject& schema) {
  const Json* items = schema.if_contains("items");
  if (items != nullptr && items->is_array())
    return {items->get_array(), schema.if_contains("additionalItems")};
  return {list_at(schema, "prefixItems"), items};
}

bool holds_schemas(std::string_view keyword) {
  return std::ranges::count(applicators, keyword) + std::ranges::count(tables, keyword) > 0;
}

void each_subschema(const JsonObject& schema, const std::function<void(const Json&)>& visit) {
  for (const auto& [keyword, held] : schema) {
    if (!holds_schemas(keyword)) continue;
    if (std::ranges::count(tables, std::string_view(keyword)) > 0) {
      for (const auto& entry : table_at(schema, keyword)) visit(entry.value());
    } else if (held.is_array()) {
      std::ranges::for_each(held.get_array(), visit);
    } else {
      visit(held);
    }
  }
}

void References::index(const Json& schema, std::string base) {
  const JsonObject* rules = schema.if_object();
  if (rules == nullptr || bases_.contains(rules)) return;
  if (const auto* id = text_at(*rules, "$id")) {
    // Before 2019, an anchor was written as an `$id` with a fragment.
    const std::string address = resolved(*id, base);
    if (!address.empty()) {
      named_.emplace(address, &schema);
      base = address.substr(0, address.find('#'));
    }
  }
  if (const auto* name = text_at(*rules, "$anchor")) named_.emplace(base + "#" + std::string(*name), &schema);
  if (const auto* name = text_at(*rules, "$dynamicAnchor")) {
    named_.emplace(base + "#" + std::string(*name), &schema);
    dynamic_anchors_.emplace(base + "#" + std::string(*name), &schema);
  }
  bases_.emplace(rules, base);
  each_subschema(*rules, [&](const Json& inner) { index(inner, base); });
}

const Json* References::find(const std::string& address) {
  const std::size_t hash = address.find('#');
  if (hash == std::string::npos) return nullptr;
  const std::string_view escaped = std::string_view(address).substr(hash + 1);
  const std::string fragment = ada::unicode::percent_decode(escaped, escaped.find('%'));
  const bool is_pointer = fragment.starts_with('/');
  const auto found = named_.find(address.substr(0, hash + 1) + (is_pointer ? "" : fragment));
  if (found == named_.end()) return nullptr;
  boost::system::error_code missing;
  const Json* schema = is_pointer ? found->second->find_pointer(fragment, missing) : found->second;
  // A pointer can lead outside the keywords, as to OpenAPI's `components`.
  if (schema != nullptr) index(*schema, address.substr(0, hash));
  return schema;
}

const Json* References::target(const JsonObject& schema, std::string_view keyword,
                               std::span<const JsonObject* const> path) {
  const auto* reference = text_at(schema, keyword);
  if (reference == nullptr) return nullptr;
  if (named_.empty()) {
    named_.emplace(std::string(nameless) + "#", &root_);
    index(root_, nameless);
  }
  const std::string address = resolved(*reference, bases_[&schema]);
  if (keyword == "$dynamicRef" && dynamic_anchors_.contains(address)) {
    const std::string anchor = address.substr(address.find('#'));
    for (const JsonObject* outer : path) {
      const auto found = dynamic_anchors_.find(bases_[outer] + anchor);
      if (found != dynamic_anchors_.end()) return found->second;
    }
  }
  return find(address);
}

}  // namespace coatcheck
