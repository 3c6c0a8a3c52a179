#include <limits>

#include "wire/wire.hpp"

namespace coatcheck {
namespace {

/// Walks and destructors recurse, and references can nest a value more deeply than its JSON is.
constexpr std::size_t deepest = 1000;

double special_number(const Json& name) {
  using Double = std::numeric_limits<double>;
  if (name == "NaN") return Double::quiet_NaN();
  if (name == "Infinity") return Double::infinity();
  if (name == "-Infinity") return -Double::infinity();
  if (name == "-0") return -0.0;
  throw Error("not a special number");
}

}  // namespace

const Value& Wire::object(std::size_t number) const {
  return number < first_ ? before_->object(number) : objects_.at(number - first_).value();
}

Value Wire::read(const Json& json) {
  const Json* tag = json.is_object() ? json.get_object().if_contains("$") : nullptr;
  memory_ += tag != nullptr && *tag == "ref" ? sizeof(Value) : memory_per_part;
  if (json.is_string()) memory_ += json.get_string().size();
  if (!json.is_structured()) return Value::scalar(json);
  if (tag != nullptr && *tag == "undefined") return {};
  if (tag != nullptr && *tag == "number") return Value::scalar(special_number(json.at("v")));
  if (tag != nullptr && *tag == "ref") return object(json.at("v").to_number<std::size_t>());

  const std::size_t number = objects_.size();
  objects_.emplace_back();  // Empty until it is complete, so that nothing inside can refer to it.
  Value value = read_object(json, tag);
  if (value.depth() > deepest) throw TooDeep("a value is nested too deeply");
  objects_[number] = value;
  return value;
}

Value Wire::read_object(const Json& json, const Json* tag) {
  if (tag == nullptr || *tag == "object") return read_container(tag == nullptr ? json : json.at("v"));
  memory_ += measure(json.at("json")).memory();
  const Json* falsy = json.get_object().if_contains("falsy");
  return Value::opaque(tag->as_string(), falsy == nullptr || !falsy->as_bool(), read(json.at("v")),
                       Value::from_json(json.at("json")));
}

Value Wire::read_container(const Json& json) {
  std::vector<Value> parts;
  if (json.is_array()) {
    for (const Json& item : json.get_array()) parts.push_back(read(item));
    return Value::array(std::move(parts));
  }
  std::vector<std::string> keys;
  for (const auto& [key, member] : json.as_object()) {
    memory_ += keys.emplace_back(key).size();
    parts.push_back(read(member));
  }
  return Value::object(std::move(keys), std::move(parts));
}

}  // namespace coatcheck
