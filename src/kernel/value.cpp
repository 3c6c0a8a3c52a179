#include "kernel/value.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cmath>
#include <utility>

namespace coatcheck {

std::optional<std::size_t> as_index(std::string_view key) {
  if (key.empty() || key.front() > '9' || (key.front() == '0' && key.size() > 1)) return std::nullopt;
  std::uint32_t index = 0;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), index);
  if (error != std::errc() || end != key.data() + key.size() || index == UINT32_MAX) return std::nullopt;
  return index;
}

void Value::Summary::add(std::string_view key, const Value& part) {
  add({key.size() + part.bytes(), part.depth(), part.birth(), part.holds_gone()});
}

void Value::Summary::add(const Summary& other) {
  *this = {std::min(bytes + other.bytes, most_bytes), std::max(depth, other.depth),
           std::max(latest_birth, other.latest_birth), holds_gone || other.holds_gone};
}

Value::Value(Type type, Json json, Label own, Parts::Ptr inside, bool falsy) {
  static std::atomic<std::uint64_t> births;
  const std::uint64_t birth = inside ? ++births : 0;
  node_ =
      std::make_shared<Node>(Node{type, falsy, std::move(json), std::move(own), std::move(inside), birth});
}

Value Value::array(std::vector<Value> parts, Label own) {
  return {Type::array, nullptr, std::move(own), std::make_shared<Parts>(std::move(parts))};
}

Value Value::object(std::vector<std::string> keys, std::vector<Value> parts, Label own) {
  if (std::ranges::any_of(keys, [](const std::string& key) { return as_index(key).has_value(); })) {
    std::vector<std::pair<std::size_t, std::size_t>> order;
    order.reserve(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) order.emplace_back(as_index(keys[i]).value_or(SIZE_MAX), i);
    std::ranges::sort(order);
    std::vector<std::string> given_keys = std::exchange(keys, {});
    std::vector<Value> given_parts = std::exchange(parts, {});
    for (const auto& [rank, i] : order) {
      keys.push_back(std::move(given_keys[i]));
      parts.push_back(std::move(given_parts[i]));
    }
  }
  return {Type::object, nullptr, std::move(own), std::make_shared<Parts>(std::move(parts), std::move(keys))};
}

Value Value::opaque(std::string_view tag, bool truthy, Value state, Value as_json) {
  return {Type::opaque,
          Json(tag),
          {},
          std::make_shared<Parts>(std::vector{std::move(state), std::move(as_json)}),
          !truthy};
}

Value Value::from_json(const Json& json) {
  if (!json.is_structured()) return scalar(json);
  std::vector<Value> parts;
  if (json.is_array()) {
    for (const Json& part : json.get_array()) parts.push_back(from_json(part));
    return array(std::move(parts));
  }
  std::vector<std::string> keys;
  for (const auto& [key, part] : json.get_object()) {
    keys.emplace_back(key);
    parts.push_back(from_json(part));
  }
  return object(std::move(keys), std::move(parts));
}

Value Value::under(const Label& label) const {
  Value value = *this;
  value.over_ = over_ | label;
  return value;
}

Value Value::covered_by(const Label& label) const {
  Value value = *this;
  value.over_ = label;
  value.covered_ = true;
  return value;
}

void Value::add_to(Label& all) const {
  all.add(over_);
  if (!covered_) all.add(node_->own);
  if (!covered_ && node_->inside) all.add(node_->inside->total());
}

Label Value::whole_label() const {
  Label all;
  add_to(all);
  return all;
}

Value Value::copy() const {
  if (!node_->inside) return *this;
  std::vector<Value> parts;
  std::vector<std::string> keys;
  for (std::size_t i = 0; i < count(); ++i) {
    parts.push_back(bare_part(i).copy());
    if (type() == Type::object) keys.push_back(key(i));
  }
  Parts::Ptr inside = std::make_shared<Parts>(std::move(parts), std::move(keys));
  return Value(type(), json(), node_->own, std::move(inside), node_->falsy).under(over_);
}

bool Value::truthy() const {
  if (node_->inside) return !node_->falsy;
  if (json().is_string()) return !json().get_string().empty();
  if (json().is_number()) return std::abs(json().to_number<double>()) > 0;
  return json() == true;
}

std::optional<Value> Value::member(std::string_view name) const {
  const std::optional<std::size_t> index = type() == Type::object ? find(name) : std::nullopt;
  return index ? std::optional(part(*index)) : std::nullopt;
}

RopeKey Value::as_key() const {
  if (type() == Type::scalar && json().is_string()) return std::string_view(json().get_string());
  return json().is_number() && !std::isnan(json().to_number<double>()) ? RopeKey(json().to_number<double>())
                                                                       : RopeKey();
}

std::optional<std::size_t> Value::find(const RopeKey& key, std::size_t stride) const {
  return node_->inside && key != RopeKey() ? node_->inside->find(key, stride) : std::nullopt;
}

std::size_t Value::bytes() const {
  if (node_->inside) return bytes_per_part + node_->inside->summary().bytes;
  return bytes_per_part + (json().is_string() ? json().get_string().size() : 0);
}

Json Value::to_json() const {
  if (type() == Type::opaque) return bare_part(1).to_json();
  if (type() == Type::array) {
    JsonArray items;
    items.reserve(count());
    for (std::size_t i = 0; i < count(); ++i) items.push_back(bare_part(i).to_json());
    return items;
  }
  if (type() == Type::object) {
    JsonObject members(count());
    for (std::size_t i = 0; i < count(); ++i) {
      if (bare_part(i).type() != Type::undefined) members.emplace(key(i), bare_part(i).to_json());
    }
    return members;
  }
  if (!json().is_double()) return json();
  const double number = json().get_double();
  if (!std::isfinite(number)) return nullptr;
  if (number == std::trunc(number) && std::abs(number) < 0x1p53) return static_cast<std::int64_t>(number);
  return number;
}

}  // namespace coatcheck
