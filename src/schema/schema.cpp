#include "schema/schema.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "display/display.hpp"
#include "schema/schema_pattern.hpp"
#include "schema/schema_references.hpp"
#include "schema/schema_values.hpp"

namespace coatcheck {
namespace {

constexpr std::array type_names{"null", "boolean", "number", "integer", "string", "array", "object"};
constexpr std::array reference_keywords{"$ref", "$dynamicRef"};

/// The keywords, other than references, that hold no schema: those that are checked, then those that
/// describe.
constexpr std::string_view plain_keywords =
    " type nullable const enum multipleOf minimum maximum exclusiveMinimum exclusiveMaximum pattern minLength"
    " maxLength minItems maxItems uniqueItems minContains maxContains required dependentRequired"
    " minProperties maxProperties"
    " $id $anchor $dynamicAnchor $comment title description default examples example deprecated"
    " readOnly writeOnly format contentEncoding contentMediaType contentSchema discriminator enumNames"
    " externalDocs markdownDescription ";

/// The positions of the items or members of one value that some keyword has covered.
using Covered = std::vector<std::size_t>;

class Checker {
 public:
  Checker(const Json& root, const Json& value, Matches& matches)
      : references_(root),
        matches_(matches),
        steps_left_(100'000 + 16 * std::uint64_t{measure(value).bytes}) {}

  /// If `value` fits, adds what `schema` covered of it to `outer`, which is null unless that matters.
  Complaint check(const Json& schema, const Json& value, Covered* outer = nullptr) {
    if (schema == false) return "is not allowed";
    if (!schema.is_object()) return std::nullopt;
    if (steps_left_-- == 0 || path_.size() >= 600)
      fail(Status::limit, Advice("The schema takes too long to check."));
    const JsonObject& rules = schema.get_object();
    const Json* nullable = rules.if_contains("nullable");
    if (value.is_null() && nullable != nullptr && *nullable == true) return std::nullopt;

    const Json* leftovers =
        rules.if_contains(value.is_array() ? "unevaluatedItems" : "unevaluatedProperties");
    Covered own;
    Covered* covered = outer != nullptr || leftovers != nullptr ? &own : nullptr;
    path_.push_back(&rules);
    Complaint complaint = check_value(rules, value);
    if (!complaint) complaint = check_parts(rules, value, covered);
    if (!complaint) complaint = check_required_forms(rules, value, covered);
    if (!complaint) complaint = check_choices(rules, value, covered);
    if (!complaint && leftovers != nullptr) complaint = check_leftovers(*leftovers, value, own);
    path_.pop_back();
    if (!complaint && outer != nullptr) outer->insert(outer->end(), own.begin(), own.end());
    return complaint;
  }

 private:
  bool matches(std::string_view pattern, std::string_view text) {
    const auto [known, is_new] = readings_.try_emplace(pattern);
    if (is_new) known->second = readings_of(pattern);
    // Each reading is asked for at once, to spare a trip to the realm.
    return std::ranges::count_if(known->second, [&](const std::string& reading) {
             return matches_[{reading, std::string(text)}].value_or(true);
           }) > 0;
  }

  Complaint check_parts(const JsonObject& rules, const Json& value, Covered* covered) {
    if (value.is_array()) return check_items(rules, value.get_array(), covered);
    if (value.is_object()) return check_members(rules, value.get_object(), covered);
    const Json* pattern = rules.if_contains("pattern");
    if (value.is_string() && pattern != nullptr && pattern->is_string() &&
        !matches(pattern->get_string(), value.get_string())) {
      return "must match " + display(*pattern);
    }
    return std::nullopt;
  }

  Complaint check_items(const JsonObject& rules, const JsonArray& items, Covered* covered) {
    const auto [first, rest] = item_schemas(rules);
    const Json* wanted = rules.if_contains("contains");
    double found = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
      const Json* schema = i < first.size() ? &first[i] : rest;
      if (schema != nullptr) {
        if (Complaint complaint = check(*schema, items[i])) return "has an item that " + *complaint;
      }
      const bool is_wanted = wanted != nullptr && !check(*wanted, items[i]);
      if (is_wanted) ++found;
      if (covered != nullptr && (schema != nullptr || is_wanted)) covered->push_back(i);
    }
    if (wanted == nullptr) return std::nullopt;
    if (found == 0 && !rules.contains("minContains")) return "lacks an item that fits `contains`";
    return check_bounds(rules, found, "minContains", "maxContains");
  }

  // A key is named only where the schema has it too.
  Complaint check_members(const JsonObject& rules, const JsonObject& members, Covered* covered) {
    const Json* names = rules.if_contains("propertyNames");
    const Json* other = rules.if_contains("additionalProperties");
    std::size_t position = 0;
    for (const auto& [key, member] : members) {
      if (names != nullptr && check(*names, Json(key))) return "has a key that is not allowed";
      const Json* listed = table_at(rules, "properties").if_contains(key);
      if (listed != nullptr) {
        if (Complaint complaint = check(*listed, member))
          return "has `" + std::string(key) + "`, which " + *complaint;
      }
      bool known = listed != nullptr;
      for (const auto& [pattern, schema] : table_at(rules, "patternProperties")) {
        if (!matches(pattern, key)) continue;
        known = true;
        if (Complaint complaint = check(schema, member)) return "has a member that " + *complaint;
      }
      if (!known && other != nullptr) {
        if (Complaint complaint = check(*other, member)) return "has an unlisted member that " + *complaint;
      }
      if (covered != nullptr && (known || other != nullptr)) covered->push_back(position);
      ++position;
    }
    return std::nullopt;
  }

  /// The schemas that the same value must fit as well.
  Complaint check_required_forms(const JsonObject& rules, const Json& value, Covered* covered) {
    std::vector<const Json*> forms;
    for (const char* keyword : reference_keywords) {
      if (!rules.contains(keyword)) continue;
      const Json* target = references_.target(rules, keyword, path_);
      forms.push_back(target != nullptr ? target : &unknown_);
    }
    for (const Json& form : list_at(rules, "allOf")) forms.push_back(&form);
    for (const char* keyword : {"dependentSchemas", "dependencies"}) {
      for (const auto& [name, form] : table_at(rules, keyword)) {
        if (value.is_object() && value.get_object().contains(name)) forms.push_back(&form);
      }
    }
    if (const Json* condition = rules.if_contains("if")) {
      const Json* branch = rules.if_contains(check(*condition, value, covered) ? "else" : "then");
      if (branch != nullptr) forms.push_back(branch);
    }
    for (const Json* form : forms) {
      if (Complaint complaint = check(*form, value, covered)) return complaint;
    }
    return std::nullopt;
  }

  Complaint check_choices(const JsonObject& rules, const Json& value, Covered* covered) {
    const auto fits = [&](const Json& form) { return !check(form, value, covered); };
    const JsonArray& any = list_at(rules, "anyOf");
    // Each form that fits covers its part.
    const bool fits_any =
        covered != nullptr ? std::ranges::count_if(any, fits) > 0 : std::ranges::any_of(any, fits);
    if (rules.contains("anyOf") && !fits_any) return "fits none of its allowed forms";
    if (rules.contains("oneOf") && std::ranges::count_if(list_at(rules, "oneOf"), fits) != 1) {
      return "must fit exactly one of its allowed forms";
    }
    if (rules.contains("not") && !check(rules.at("not"), value)) return "has a form that is not allowed";
    return std::nullopt;
  }

  Complaint check_leftovers(const Json& schema, const Json& value, Covered& covered) {
    if (!value.is_structured()) return std::nullopt;
    std::vector<bool> done(value.is_array() ? value.get_array().size() : value.get_object().size());
    for (const std::size_t position : covered) done[position] = true;
    for (std::size_t i = 0; i < done.size(); ++i) {
      if (done[i]) continue;
      const Json& part = value.is_array() ? value.get_array()[i] : value.get_object().begin()[i].value();
      if (Complaint complaint = check(schema, part)) {
        return (value.is_array() ? "has an item that " : "has an unlisted member that ") + *complaint;
      }
      covered.push_back(i);
    }
    return std::nullopt;
  }

  /// Stands for a schema in another document, which may cover any part.
  const Json unknown_ = JsonObject{{"items", true}, {"additionalProperties", true}};
  References references_;
  Matches& matches_;
  std::map<std::string_view, std::vector<std::string>> readings_;
  std::uint64_t steps_left_;
  std::vector<const JsonObject*> path_;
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

std::vector<std::string> unchecked_keywords(const Json& schema) {
  References references(schema);
  std::set<std::string> unchecked;
  std::set<const Json*> seen;
  std::vector pending{&schema};
  while (!pending.empty()) {
    const Json* next = pending.back();
    pending.pop_back();
    if (!next->is_object() || !seen.insert(next).second) continue;
    const JsonObject& rules = next->get_object();
    each_subschema(rules, [&](const Json& inner) { pending.push_back(&inner); });
    for (const auto& member : rules) {
      const std::string keyword(member.key());
      const bool refers = std::ranges::count(reference_keywords, keyword) > 0;
      // Another dialect can give the keywords other meanings.
      const bool is_plain = keyword == "$schema"
                                ? display(member.value()).find("json-schema.org/") != std::string::npos
                                : plain_keywords.find(" " + keyword + " ") != std::string_view::npos;
      if (const Json* target = refers ? references.target(rules, keyword) : nullptr) {
        pending.push_back(target);
      } else if (!is_plain && !holds_schemas(keyword) && !keyword.starts_with("x-")) {
        unchecked.insert(keyword);
      }
    }
  }
  return {unchecked.begin(), unchecked.end()};
}

}  // namespace coatcheck
