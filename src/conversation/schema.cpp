#include "conversation/schema.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "kernel/display.hpp"

namespace coatcheck {
namespace {

using Complaint = std::optional<std::string>;

constexpr std::array type_names{"null", "boolean", "number", "integer", "string", "array", "object"};

bool is_whole(double number) { return std::abs(number - std::round(number)) < 1e-9; }

bool has_type(const Json& value, const Json& type) {
  if (type.is_array())
    return std::ranges::any_of(type.get_array(), [&](const Json& one) { return has_type(value, one); });
  if (type == "integer")
    return value.is_number() && std::trunc(value.to_number<double>()) == value.to_number<double>();
  return (type == "null" && value.is_null()) || (type == "boolean" && value.is_bool()) ||
         (type == "number" && value.is_number()) || (type == "string" && value.is_string()) ||
         (type == "array" && value.is_array()) || (type == "object" && value.is_object());
}

bool same(const Json& a, const Json& b) {
  return a.is_number() && b.is_number() ? a.to_number<double>() == b.to_number<double>() : a == b;
}

const JsonArray& list_at(const JsonObject& schema, const char* keyword) {
  static const JsonArray none;
  const Json* list = schema.if_contains(keyword);
  return list != nullptr && list->is_array() ? list->get_array() : none;
}

const JsonObject& table_at(const JsonObject& schema, const char* keyword) {
  static const JsonObject none;
  const Json* table = schema.if_contains(keyword);
  return table != nullptr && table->is_object() ? table->get_object() : none;
}

Complaint check_bounds(const JsonObject& schema, double amount, const char* least, const char* most,
                       bool exclusive = false) {
  for (const char* keyword : {least, most}) {
    const Json* bound = schema.if_contains(keyword);
    if (bound == nullptr || !bound->is_number()) continue;
    const double room = (amount - bound->to_number<double>()) * (keyword == least ? 1 : -1);
    if (room < 0 || (exclusive && room == 0)) return std::string("breaks ") + keyword + " " + display(*bound);
  }
  return std::nullopt;
}

class Checker {
 public:
  Checker(const Json& root, const Json& value, Matches& matches)
      : root_(root), matches_(matches), steps_left_(100'000 + 16 * std::uint64_t{measure(value).bytes}) {}

  Complaint check(const Json& schema, const Json& value) {
    if (schema == false) return "is not allowed";
    if (!schema.is_object()) return std::nullopt;
    if (steps_left_-- == 0 || ++depth_ > 600)
      fail(Status::limit, Advice("The schema takes too long to check."));
    const JsonObject& rules = schema.get_object();
    Complaint complaint;
    const Json* nullable = rules.if_contains("nullable");
    if (!value.is_null() || nullable == nullptr || *nullable != true) {
      complaint = check_kind(rules, value);
      if (!complaint) complaint = check_combinations(rules, value);
    }
    --depth_;
    return complaint;
  }

 private:
  bool fits(const Json& schema, const Json& value) { return !check(schema, value); }

  bool matches(std::string_view pattern, std::string_view text) {
    return matches_[{std::string(pattern), std::string(text)}].value_or(true);
  }

  Complaint check_kind(const JsonObject& rules, const Json& value) {
    if (const Json* type = rules.if_contains("type"); type != nullptr && !has_type(value, *type)) {
      return "must be of type " + display(*type);
    }
    if (const Json* only = rules.if_contains("const"); only != nullptr && !same(value, *only)) {
      return "must be " + display(*only);
    }
    const auto is_value = [&](const Json& choice) { return same(choice, value); };
    if (rules.contains("enum") && std::ranges::none_of(list_at(rules, "enum"), is_value)) {
      return "must be one of " + display(rules.at("enum"));
    }
    if (value.is_number()) return check_number(rules, value.to_number<double>());
    if (value.is_string()) return check_string(rules, value.get_string());
    if (value.is_array()) return check_array(rules, value.get_array());
    if (value.is_object()) return check_object(rules, value.get_object());
    return std::nullopt;
  }

  static Complaint check_number(const JsonObject& rules, double number) {
    const Json* unit = rules.if_contains("multipleOf");
    if (unit != nullptr && unit->is_number() && !is_whole(number / unit->to_number<double>())) {
      return "must be a multiple of " + display(*unit);
    }
    if (Complaint complaint = check_bounds(rules, number, "minimum", "maximum")) return complaint;
    return check_bounds(rules, number, "exclusiveMinimum", "exclusiveMaximum", true);
  }

  Complaint check_string(const JsonObject& rules, std::string_view text) {
    const Json* pattern = rules.if_contains("pattern");
    if (pattern != nullptr && pattern->is_string() && !matches(pattern->get_string(), text)) {
      return "must match " + display(*pattern);
    }
    if (!rules.contains("minLength") && !rules.contains("maxLength")) return std::nullopt;
    const auto length =
        std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
    return check_bounds(rules, static_cast<double>(length), "minLength", "maxLength");
  }

  Complaint check_array(const JsonObject& rules, const JsonArray& items) {
    const bool draft7_tuple = rules.contains("items") && rules.at("items").is_array();
    const JsonArray& first = list_at(rules, draft7_tuple ? "items" : "prefixItems");
    const Json* rest = rules.if_contains(draft7_tuple ? "additionalItems" : "items");
    for (std::size_t i = 0; i < items.size(); ++i) {
      const Json* schema = i < first.size() ? &first[i] : rest;
      if (schema == nullptr) break;
      if (Complaint complaint = check(*schema, items[i])) return "has an item that " + *complaint;
    }
    if (const Json* wanted = rules.if_contains("contains")) {
      const auto found = std::ranges::count_if(items, [&](const Json& item) { return fits(*wanted, item); });
      if (found == 0 && !rules.contains("minContains")) return "lacks an item that fits `contains`";
      if (Complaint complaint =
              check_bounds(rules, static_cast<double>(found), "minContains", "maxContains")) {
        return complaint;
      }
    }
    if (const Json* unique = rules.if_contains("uniqueItems"); unique != nullptr && *unique == true) {
      std::set<std::string> seen;
      const auto is_new = [&](const Json& item) { return seen.insert(to_text(item)).second; };
      if (!std::ranges::all_of(items, is_new)) return "must not hold an item twice";
    }
    return check_bounds(rules, static_cast<double>(items.size()), "minItems", "maxItems");
  }

  static Complaint check_required(const JsonArray& names, const JsonObject& members) {
    for (const Json& name : names) {
      if (name.is_string() && !members.contains(name.get_string())) return "lacks `" + display(name) + "`";
    }
    return std::nullopt;
  }

  Complaint check_object(const JsonObject& rules, const JsonObject& members) {
    if (Complaint complaint = check_required(list_at(rules, "required"), members)) return complaint;
    for (const auto& [name, others] : table_at(rules, "dependentRequired")) {
      if (!members.contains(name) || !others.is_array()) continue;
      if (Complaint complaint = check_required(others.get_array(), members)) return complaint;
    }
    for (const auto& [key, member] : members) {
      if (Complaint complaint = check_member(rules, key, member)) return complaint;
    }
    return check_bounds(rules, static_cast<double>(members.size()), "minProperties", "maxProperties");
  }

  // A key is named only where the schema has it too.
  Complaint check_member(const JsonObject& rules, std::string_view key, const Json& member) {
    const Json* names = rules.if_contains("propertyNames");
    if (names != nullptr && !fits(*names, Json(key))) return "has a key that is not allowed";
    const Json* listed = table_at(rules, "properties").if_contains(key);
    if (listed != nullptr) {
      if (Complaint complaint = check(*listed, member))
        return "has `" + std::string(key) + "`, which " + *complaint;
    }
    bool covered = listed != nullptr;
    for (const auto& [pattern, schema] : table_at(rules, "patternProperties")) {
      if (!matches(pattern, key)) continue;
      covered = true;
      if (Complaint complaint = check(schema, member)) return "has a member that " + *complaint;
    }
    const Json* other = covered ? nullptr : rules.if_contains("additionalProperties");
    const Complaint complaint = other != nullptr ? check(*other, member) : std::nullopt;
    return complaint ? Complaint("has an unlisted member that " + *complaint) : std::nullopt;
  }

  Complaint check_combinations(const JsonObject& rules, const Json& value) {
    if (const Json* target = follow_reference(rules, root_)) {
      if (Complaint complaint = check(*target, value)) return complaint;
    }
    for (const Json& schema : list_at(rules, "allOf")) {
      if (Complaint complaint = check(schema, value)) return complaint;
    }
    const auto fitting = [&](const Json& schema) { return fits(schema, value); };
    if (rules.contains("anyOf") && std::ranges::none_of(list_at(rules, "anyOf"), fitting)) {
      return "fits none of its allowed forms";
    }
    if (rules.contains("oneOf") && std::ranges::count_if(list_at(rules, "oneOf"), fitting) != 1) {
      return "must fit exactly one of its allowed forms";
    }
    if (rules.contains("not") && fitting(rules.at("not"))) return "has a form that is not allowed";
    const Json* branch =
        rules.contains("if") ? rules.if_contains(fitting(rules.at("if")) ? "then" : "else") : nullptr;
    return branch != nullptr ? check(*branch, value) : std::nullopt;
  }

  const Json& root_;
  Matches& matches_;
  std::uint64_t steps_left_;
  std::size_t depth_ = 0;
};

}  // namespace

std::optional<std::string> misfit(const Json& schema, const Json& value, Matches& matches) {
  return schema.is_null() ? std::nullopt : Checker(schema, value, matches).check(schema, value);
}

bool is_schema(const Json& schema) {
  if (!schema.is_object()) return schema.is_bool();
  const JsonObject& rules = schema.get_object();
  if (const Json* type = rules.if_contains("type")) {
    const auto is_type = [](const Json& name) { return std::ranges::count(type_names, name) > 0; };
    return type->is_array() ? std::ranges::all_of(type->get_array(), is_type) : is_type(*type);
  }
  constexpr std::array typeless{"enum", "const", "anyOf", "oneOf", "allOf", "$ref", "properties", "items"};
  return rules.empty() ||
         std::ranges::any_of(typeless, [&](const char* keyword) { return rules.contains(keyword); });
}

const Json* follow_reference(const JsonObject& schema, const Json& root) {
  const Json* reference = schema.if_contains("$ref");
  if (reference == nullptr || !reference->is_string() || !reference->get_string().starts_with('#'))
    return nullptr;
  boost::system::error_code missing;
  return root.find_pointer(reference->get_string().subview(1), missing);
}

}  // namespace coatcheck
