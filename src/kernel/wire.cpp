#include "kernel/wire.hpp"

#include <cmath>
#include <limits>

namespace coatcheck {
namespace {

double special_number(const Json& name) {
  using Double = std::numeric_limits<double>;
  if (name == "NaN") return Double::quiet_NaN();
  if (name == "Infinity") return Double::infinity();
  if (name == "-Infinity") return -Double::infinity();
  if (name == "-0") return -0.0;
  throw Error("not a special number");
}

}  // namespace

Json Wire::tagged(std::string_view tag, Json content) {
  wrote_tags_ = true;
  JsonObject object(2);
  object.emplace("$", tag);
  if (!content.is_null()) object.emplace("v", std::move(content));
  return object;
}

Json Wire::write(const Value& value) {
  using Type = Value::Type;
  if (value.type() == Type::undefined || value.type() == Type::gone) return tagged("undefined", nullptr);
  if (value.type() == Type::scalar) {
    const double* number = value.json().if_double();
    if (number == nullptr || std::isfinite(*number)) return value.json();
    return tagged("number", std::isnan(*number) ? "NaN" : *number > 0 ? "Infinity" : "-Infinity");
  }
  const auto [known, is_new] = written_.try_emplace(value.identity(), objects_.size());
  if (!is_new) return tagged("ref", known->second);
  objects_.emplace_back(value);

  if (value.type() == Type::opaque) {
    Json opaque = tagged(value.json().get_string(), nullptr);
    opaque.get_object().emplace("v", write(value.bare_part(0)));
    return opaque;
  }
  if (value.type() == Type::array) {
    JsonArray items;
    items.reserve(value.count());
    for (std::size_t i = 0; i < value.count(); ++i) items.push_back(write(value.bare_part(i)));
    return items;
  }
  JsonObject members(value.count());
  for (std::size_t i = 0; i < value.count(); ++i) members.emplace(value.key(i), write(value.bare_part(i)));
  if (members.contains("$")) return tagged("object", std::move(members));
  return members;
}

const Value& Wire::object(const Json& number) const {
  return objects_.at(number.to_number<std::size_t>()).value();
}

Value Wire::read(const Json& json) {
  const Json* tag = json.is_object() ? json.get_object().if_contains("$") : nullptr;
  memory_ += tag != nullptr && *tag == "ref" ? sizeof(Value) : memory_per_part;
  if (json.is_string()) memory_ += json.get_string().size();
  if (!json.is_structured()) return Value::scalar(json);
  if (tag != nullptr && *tag == "undefined") return {};
  if (tag != nullptr && *tag == "number") return Value::scalar(special_number(json.at("v")));
  if (tag != nullptr && *tag == "ref") return object(json.at("v"));

  const std::size_t number = objects_.size();
  objects_.emplace_back();  // Empty until it is complete, so that nothing inside can refer to it.
  const auto read_opaque = [&] {
    memory_ += measure(json.at("json")).memory();
    const Json* falsy = json.get_object().if_contains("falsy");
    return Value::opaque(tag->as_string(), falsy == nullptr || !falsy->as_bool(), read(json.at("v")),
                         Value::from_json(json.at("json")));
  };
  Value value = tag == nullptr     ? read_container(json)
                : *tag == "object" ? read_container(json.at("v"))
                                   : read_opaque();
  objects_[number] = value;
  return value;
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
