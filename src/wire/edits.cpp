#include "wire/edits.hpp"

#include <ranges>

#include "wire/rope_edits.hpp"

namespace coatcheck {

using Type = Value::Type;

Value Edits::slice(const Value& array, std::size_t from, std::size_t to) {
  if (array.type() != Type::array || from > to || to > array.count()) throw Error("not a part of an array");
  return Value(Type::array, nullptr, {}, RopeEdits<Value::Parts>::cut(array.node_->inside, from, to))
      .under(array.label());
}

Value Edits::concat(const Value& first, const Value& second) {
  if (first.type() != Type::array || second.type() != Type::array) throw Error("not an array");
  if (first.bytes() + second.bytes() > Value::most_bytes) throw std::bad_alloc();
  return Value(Type::array, nullptr, {},
               RopeEdits<Value::Parts>::join(first.node_->inside, second.node_->inside))
      .under(first.label() | second.label());
}

Value Edits::with(const Value& object, const std::string& name, std::optional<Value> member) {
  using Ropes = RopeEdits<Value::Parts>;
  if (object.type() != Type::object) throw Error("not an object");
  const std::size_t count = object.count();
  const std::optional<std::size_t> old = object.find(name);
  std::size_t at = old.value_or(count);
  if (const std::optional<std::size_t> rank = as_index(name); rank && !old) {
    const auto is_before = [&](std::size_t i) { return as_index(object.key(i)).value_or(SIZE_MAX) < *rank; };
    at = *std::ranges::partition_point(std::views::iota(std::size_t{0}, count), is_before);
  }
  Value::Parts::Ptr parts = Ropes::cut(object.node_->inside, 0, at);
  if (member)
    parts = Ropes::join(parts, std::make_shared<Value::Parts>(std::vector{*member}, std::vector{name}));
  parts = Ropes::join(parts, Ropes::cut(object.node_->inside, old ? at + 1 : at, count));
  return Value(Type::object, nullptr, {}, std::move(parts)).under(object.label());
}

std::vector<std::size_t> Edits::born_since(const Value& value, std::uint64_t birth) {
  std::vector<std::size_t> found;
  const auto wanted = [&](const Value::Summary& all) { return all.latest_birth >= birth; };
  const auto note = [&](std::size_t index, const Value& part) {
    if (part.birth() >= birth) found.push_back(index);
  };
  if (value.node_->inside) RopeEdits<Value::Parts>::walk(*value.node_->inside, wanted, note);
  return found;
}

}  // namespace coatcheck
