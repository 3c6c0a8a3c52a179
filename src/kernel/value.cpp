#include "kernel/value.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>

namespace coatcheck {
namespace {

constexpr std::size_t bytes_per_part = 8;
constexpr std::size_t deepest = 1000;  // Walks and destructors recurse.
constexpr std::size_t most_bytes = std::numeric_limits<std::size_t>::max() / 2;

}  // namespace

std::optional<std::size_t> as_index(std::string_view key) {
  if (key.empty() || key.front() > '9' || (key.front() == '0' && key.size() > 1)) return std::nullopt;
  std::uint32_t index = 0;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), index);
  if (error != std::errc() || end != key.data() + key.size() || index == UINT32_MAX) return std::nullopt;
  return index;
}

Extent measure(const Json& json) {
  Extent extent{bytes_per_part, json.is_structured() ? 1U : 0U, 1};
  const auto add = [&](std::string_view key, const Json& part) {
    const Extent inner = measure(part);
    extent = {extent.bytes + key.size() + inner.bytes, std::max(extent.depth, inner.depth + 1),
              extent.parts + inner.parts};
  };
  if (json.is_string()) extent.bytes += json.get_string().size();
  if (json.is_array()) {
    for (const Json& part : json.get_array()) add("", part);
  } else if (json.is_object()) {
    for (const auto& [key, part] : json.get_object()) add(key, part);
  }
  return extent;
}

Value::Value(Type type, Json json, Label own, std::unique_ptr<Inside> inside) {
  if (inside) {
    inside->whole = own;
    inside->bytes = bytes_per_part;
    for (const std::string& key : inside->keys) inside->bytes += key.size();
    for (const Value& part : inside->parts) {
      inside->whole = part.whole_label() | inside->whole;
      inside->bytes = std::min(inside->bytes + part.bytes(), most_bytes);
      inside->depth = std::max(inside->depth, part.depth());
      inside->holds_gone |= part.holds_gone();
    }
    if (++inside->depth > deepest) throw TooDeep("a value is nested too deeply");
  }
  node_ = std::make_shared<Node>(Node{type, std::move(json), std::move(own), std::move(inside)});
}

Value Value::array(std::vector<Value> parts, Label own) {
  return {Type::array, nullptr, std::move(own), std::make_unique<Inside>(Inside{.parts = std::move(parts)})};
}

Value Value::object(std::vector<std::string> keys, std::vector<Value> parts, Label own) {
  auto inside = std::make_unique<Inside>();
  if (std::ranges::any_of(keys, [](const std::string& key) { return as_index(key).has_value(); })) {
    std::vector<std::pair<std::size_t, std::size_t>> order;
    order.reserve(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) order.emplace_back(as_index(keys[i]).value_or(SIZE_MAX), i);
    std::ranges::sort(order);
    for (const auto& [rank, i] : order) {
      inside->keys.push_back(std::move(keys[i]));
      inside->parts.push_back(std::move(parts[i]));
    }
  } else {
    inside->keys = std::move(keys);
    inside->parts = std::move(parts);
  }
  return {Type::object, nullptr, std::move(own), std::move(inside)};
}

Value Value::opaque(std::string_view tag, bool truthy, Value state, Value as_json) {
  Inside inside{.parts = {std::move(state), std::move(as_json)}, .truthy = truthy};
  return {Type::opaque, Json(tag), {}, std::make_unique<Inside>(std::move(inside))};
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

Value Value::copy() const {
  if (!node_->inside) return *this;
  auto inside = std::make_unique<Inside>(*node_->inside);
  for (Value& part : inside->parts) part = part.copy();
  inside->depth = 0;
  return Value(type(), json(), node_->own, std::move(inside)).under(over_);
}

bool Value::truthy() const {
  if (node_->inside) return node_->inside->truthy;
  if (json().is_string()) return !json().get_string().empty();
  if (json().is_number()) return std::abs(json().to_number<double>()) > 0;
  return json() == true;
}

std::optional<Value> Value::member(std::string_view name) const {
  if (type() != Type::object) return std::nullopt;
  const std::vector<std::string>& keys = node_->inside->keys;
  if (keys.size() <= 16) {
    const auto found = std::ranges::find(keys, name);
    return found == keys.end() ? std::nullopt : std::optional(part(found - keys.begin()));
  }
  std::vector<std::uint32_t>& sorted = node_->inside->by_key;
  const auto key_at = [&](std::uint32_t index) { return std::string_view(keys[index]); };
  if (sorted.empty()) {
    sorted.resize(keys.size());
    std::iota(sorted.begin(), sorted.end(), 0);
    std::ranges::sort(sorted, {}, key_at);
  }
  const auto found = std::ranges::lower_bound(sorted, name, {}, key_at);
  return found == sorted.end() || keys[*found] != name ? std::nullopt : std::optional(part(*found));
}

std::size_t Value::bytes() const {
  if (node_->inside) return node_->inside->bytes;
  return bytes_per_part + (json().is_string() ? json().get_string().size() : 0);
}

Json Value::to_json() const {
  if (type() == Type::opaque) return bare_part(1).to_json();
  if (type() == Type::array) {
    JsonArray items;
    items.reserve(count());
    for (const Value& item : node_->inside->parts) items.push_back(item.to_json());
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
