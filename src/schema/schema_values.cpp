#include "schema/schema_values.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>
#include <vector>

#include "display/display.hpp"
#include "schema/schema_references.hpp"

namespace coatcheck {
namespace {

bool has_type(const Json& value, const Json& type) {
  if (type.is_array())
    return std::ranges::any_of(type.get_array(), [&](const Json& one) { return has_type(value, one); });
  if (type == "integer")
    return value.is_number() && std::trunc(value.to_number<double>()) == value.to_number<double>();
  return (type == "null" && value.is_null()) || (type == "boolean" && value.is_bool()) ||
         (type == "number" && value.is_number()) || (type == "string" && value.is_string()) ||
         (type == "array" && value.is_array()) || (type == "object" && value.is_object());
}

/// `value` with its keys sorted and each number as a double, so that equal values have one text.
Json canonical(const Json& value) {
  if (value.is_number()) return value.to_number<double>() + 0.0;
  if (const JsonArray* items = value.if_array()) {
    JsonArray out;
    for (const Json& item : *items) out.push_back(canonical(item));
    return out;
  }
  if (!value.is_object()) return value;
  std::vector<std::string_view> keys;
  for (const auto& member : value.get_object()) keys.emplace_back(member.key());
  std::ranges::sort(keys);
  JsonObject out;
  for (const std::string_view key : keys) out.emplace(key, canonical(value.at(key)));
  return out;
}

bool same(const Json& a, const Json& b) {
  if (a.is_number() && b.is_number()) return a.to_number<double>() == b.to_number<double>();
  if (a.is_array() && b.is_array()) return std::ranges::equal(a.get_array(), b.get_array(), same);
  if (!a.is_object() || !b.is_object()) return a == b;
  return a.get_object().size() == b.get_object().size() &&
         std::ranges::all_of(a.get_object(), [&](const auto& member) {
           const Json* other = b.get_object().if_contains(member.key());
           return other != nullptr && same(member.value(), *other);
         });
}

/// A number's size as it is written in JSON: `digits` times ten to the `power`, with the fewest digits.
struct Decimal {
  explicit Decimal(double number) {
    std::array<char, 32> text{};
    char* end =
        std::to_chars(text.data(), text.data() + text.size(), std::abs(number), std::chars_format::scientific)
            .ptr;
    const char* mark = std::find(text.data(), end, 'e');
    std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, power);
    for (const char* digit = text.data(); digit != mark; ++digit) {
      if (*digit == '.') continue;
      digits = digits * 10 + static_cast<std::uint64_t>(*digit - '0');
      if (digit != text.data()) --power;
    }
  }

  std::uint64_t digits = 0;
  int power = 0;
};

/// Exact in decimal, where a division of doubles would deny that 0.01 goes into 1000000.19.
bool is_multiple(double number, double unit) {
  if (number == 0) return true;
  if (!std::isfinite(number) || !std::isfinite(unit) || unit == 0) return false;
  const Decimal whole(number);
  const Decimal part(unit);
  std::uint64_t left = part.digits / std::gcd(whole.digits, part.digits);
  for (int power = part.power; power < whole.power; ++power) left /= std::gcd(left, std::uint64_t{10});
  return left == 1 && whole.power >= part.power;
}

Complaint check_number(const JsonObject& rules, double number) {
  const Json* unit = rules.if_contains("multipleOf");
  if (unit != nullptr && unit->is_number() && !is_multiple(number, unit->to_number<double>())) {
    return "must be a multiple of " + display(*unit);
  }
  for (const auto& [keyword, inclusive, side] :
       {std::tuple{"exclusiveMinimum", "minimum", 1}, {"exclusiveMaximum", "maximum", -1}}) {
    const Json* bound = rules.if_contains(keyword);
    if (bound != nullptr && *bound == true) bound = rules.if_contains(inclusive);  // As in OpenAPI 3.0.
    if (bound != nullptr && bound->is_number() && number * side <= bound->to_number<double>() * side) {
      return std::string("breaks ") + keyword + " " + display(*bound);
    }
  }
  return check_bounds(rules, number, "minimum", "maximum");
}

Complaint check_length(const JsonObject& rules, std::string_view text) {
  if (!rules.contains("minLength") && !rules.contains("maxLength")) return std::nullopt;
  const auto length = std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
  return check_bounds(rules, static_cast<double>(length), "minLength", "maxLength");
}

Complaint check_list(const JsonObject& rules, const JsonArray& items) {
  if (const Json* unique = rules.if_contains("uniqueItems"); unique != nullptr && *unique == true) {
    std::set<std::string> seen;
    const auto is_new = [&](const Json& item) { return seen.insert(to_text(canonical(item))).second; };
    if (!std::ranges::all_of(items, is_new)) return "must not hold an item twice";
  }
  return check_bounds(rules, static_cast<double>(items.size()), "minItems", "maxItems");
}

Complaint check_required(const JsonArray& names, const JsonObject& members) {
  for (const Json& name : names) {
    if (name.is_string() && !members.contains(name.get_string())) return "lacks `" + display(name) + "`";
  }
  return std::nullopt;
}

Complaint check_keys(const JsonObject& rules, const JsonObject& members) {
  if (Complaint complaint = check_required(list_at(rules, "required"), members)) return complaint;
  for (const char* keyword : {"dependentRequired", "dependencies"}) {
    for (const auto& [name, others] : table_at(rules, keyword)) {
      if (!members.contains(name) || !others.is_array()) continue;
      if (Complaint complaint = check_required(others.get_array(), members)) return complaint;
    }
  }
  return check_bounds(rules, static_cast<double>(members.size()), "minProperties", "maxProperties");
}

}  // namespace

Complaint check_bounds(const JsonObject& rules, double amount, const char* least, const char* most) {
  for (const auto& [keyword, side] : {std::pair{least, 1}, {most, -1}}) {
    const Json* bound = rules.if_contains(keyword);
    if (bound != nullptr && bound->is_number() && amount * side < bound->to_number<double>() * side) {
      return std::string("breaks ") + keyword + " " + display(*bound);
    }
  }
  return std::nullopt;
}

Complaint check_value(const JsonObject& rules, const Json& value) {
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
  if (value.is_string()) return check_length(rules, value.get_string());
  if (value.is_array()) return check_list(rules, value.get_array());
  if (value.is_object()) return check_keys(rules, value.get_object());
  return std::nullopt;
}

}  // namespace coatcheck
