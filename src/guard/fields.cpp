#include "guard/fields.hpp"

#include <algorithm>
#include <string>

namespace coatcheck::guard {
namespace {

std::size_t count_members(const Json& value) {
  std::size_t count = 0;
  if (const auto* list = value.if_array()) {
    for (const Json& item : *list) count += count_members(item);
  } else if (const auto* object = value.if_object()) {
    for (const auto& field : *object) count += 1 + count_members(field.value());
  }
  return count;
}

/// In valid JSON, each colon outside a string is one member.
std::size_t count_written_members(std::string_view json) {
  std::size_t count = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (c == ':' && !in_string) ++count;
  }
  return count;
}

}  // namespace

const Json& member(const Json& value, std::string_view key) {
  static const Json missing;
  const Json* found = value.is_object() ? value.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : missing;
}

std::string_view text_of(const Json& value, std::string_view key) {
  const auto* text = member(value, key).if_string();
  return text != nullptr ? std::string_view(*text) : std::string_view();
}

std::optional<std::string_view> optional_text(const Json& value, std::string_view key) {
  const Json& found = member(value, key);
  if (found.is_null()) return std::nullopt;
  if (!found.is_string()) throw Error("`" + std::string(key) + "` must be a string");
  return found.get_string();
}

bool flag(const Json& value, std::string_view key) {
  const Json& found = member(value, key);
  if (!found.is_null() && !found.is_bool()) throw Error("`" + std::string(key) + "` must be true or false");
  return found.is_bool() && found.get_bool();
}

std::vector<std::string> texts_of(const Json& value, const std::string& key) {
  const Json& list = member(value, key);
  if (list.is_null()) return {};
  if (!list.is_array() || !std::ranges::all_of(list.get_array(), &Json::is_string))
    throw Error("`" + key + "` must be a list of strings");
  std::vector<std::string> texts;
  for (const Json& item : list.get_array()) texts.emplace_back(item.get_string());
  return texts;
}

void for_each_text(const Json& value, const std::function<void(std::string_view)>& visit) {
  if (value.is_string()) {
    visit(value.get_string());
  } else if (value.is_number()) {
    visit(to_text(value));
  } else if (const auto* list = value.if_array()) {
    for (const Json& item : *list) for_each_text(item, visit);
  } else if (const auto* object = value.if_object()) {
    for (const auto& field : *object) {
      visit(field.key());
      for_each_text(field.value(), visit);
    }
  }
}

bool repeats_key(std::string_view text, const Json& value) {
  return count_members(value) != count_written_members(text);
}

}  // namespace coatcheck::guard
