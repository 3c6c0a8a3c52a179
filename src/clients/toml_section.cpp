#include "clients/toml_section.hpp"

#include <algorithm>
#include <cmath>

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "url/text.hpp"

namespace coatcheck::clients {
namespace {

constexpr double longest_time = 365.0 * 24 * 60 * 60;

[[noreturn]] void fail_at(const std::string& file, const toml::source_region& where, std::string_view cause) {
  throw Error(text::escape_line(file + ":" + std::to_string(where.begin.line) + ": " + std::string(cause)));
}

Json json_of(const toml::node& node, const std::string& file, int depth) {
  if (depth > 100) fail_at(file, node.source(), "a value is nested more than 100 levels deep");
  if (const toml::table* table = node.as_table()) {
    JsonObject object;
    for (const auto& [key, value] : *table) object[key.str()] = json_of(value, file, depth + 1);
    return object;
  }
  if (const toml::array* list = node.as_array()) {
    JsonArray array;
    for (const toml::node& element : *list) array.push_back(json_of(element, file, depth + 1));
    return array;
  }
  if (const auto* string = node.as_string()) return Json(string->get());
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* boolean = node.as_boolean()) return boolean->get();
  const auto* number = node.as_floating_point();
  if (number == nullptr || !std::isfinite(number->get())) {
    fail_at(file, node.source(), "a date, a time, inf or nan has no meaning here");
  }
  return number->get();
}

}  // namespace

struct Section::Table {
  std::shared_ptr<const toml::table> root;
  const toml::table& values;
  std::string file;
  std::string path;  ///< Such as "servers.office."
};

Section Section::parse(std::string_view text, const std::string& file) {
  try {
    const auto root = std::make_shared<const toml::table>(toml::parse(text));
    return Section(std::make_shared<const Table>(Table{root, *root, file, ""}));
  } catch (const toml::parse_error& error) {
    fail_at(file, error.source(), error.description());
  }
}

void Section::allow(const std::vector<std::string_view>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::count(known, key) > 0) continue;
    std::string message = "unknown key `" + table_->path + key + "`; the keys here are ";
    for (const std::string_view name : known) message.append(name).append(name == known.back() ? "" : ", ");
    fail(key, message);
  }
}

bool Section::has(std::string_view key) const { return table_->values.contains(key); }

std::vector<std::string> Section::keys() const {
  std::multimap<toml::source_index, std::string> by_line;
  for (const auto& [key, value] : table_->values) by_line.emplace(key.source().begin.line, key.str());
  std::vector<std::string> keys;
  keys.reserve(by_line.size());
  for (auto& [line, key] : by_line) keys.push_back(std::move(key));
  return keys;
}

Section Section::section(std::string_view key) const {
  static const toml::table empty;
  const toml::table* values = has(key) ? table_->values[key].as_table() : &empty;
  if (values == nullptr) demand(key, "a table");
  const std::string path = table_->path + std::string(key) + ".";
  return Section(std::make_shared<const Table>(Table{table_->root, *values, table_->file, path}));
}

std::optional<std::string> Section::string(std::string_view key) const {
  std::optional<std::string> value = table_->values[key].value_exact<std::string>();
  if (has(key) && !value) demand(key, "a string");
  return value;
}

std::optional<std::int64_t> Section::integer(std::string_view key) const {
  const std::optional<std::int64_t> value = table_->values[key].value_exact<std::int64_t>();
  if (has(key) && !value) demand(key, "a whole number");
  return value;
}

std::optional<std::chrono::milliseconds> Section::seconds(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  const double value = table_->values[key].value_or(0.0);
  if (!(value > 0 && value <= longest_time)) demand(key, "a number of seconds, above 0 and up to a year");
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(value));
}

std::vector<std::string> Section::strings(std::string_view key) const {
  std::vector<std::string> strings;
  if (!has(key)) return strings;
  const toml::array* list = table_->values[key].as_array();
  if (list == nullptr) demand(key, "a list of strings");
  for (const toml::node& element : *list) {
    if (!element.is_string()) demand(key, "a list of strings");
    strings.push_back(element.as_string()->get());
  }
  return strings;
}

std::map<std::string, std::string> Section::string_table(std::string_view key) const {
  const Section table = section(key);
  std::map<std::string, std::string> strings;
  for (const std::string& name : table.keys()) strings[name] = *table.string(name);
  return strings;
}

JsonObject Section::to_json() const {
  JsonObject object;
  for (const std::string& key : keys()) object[key] = json_of(*table_->values.get(key), table_->file, 0);
  return object;
}

void Section::fail(std::string_view key, std::string_view cause) const {
  const auto found = table_->values.find(key);
  fail_at(table_->file, found != table_->values.end() ? found->first.source() : table_->values.source(),
          cause);
}

void Section::demand(std::string_view key, std::string_view wanted) const {
  fail(key, "`" + table_->path + std::string(key) + "` must be " + std::string(wanted));
}

}  // namespace coatcheck::clients
