#include "kernel/store.hpp"

#include <algorithm>
#include <array>

#include "kernel/pointer.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

using Type = Value::Type;

/// Whether every plain object has a member of that name through its prototype.
bool is_inherited(std::string_view name) {
  constexpr std::array names{"constructor",    "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable",
                             "toLocaleString", "toString",       "valueOf"};
  return name.starts_with("__") || std::ranges::find(names, name) != names.end();
}

[[noreturn]] void fail_gone() {
  fail(Status::result_gone,
       Advice("That value is not there: the user skipped its call, or it was lost in a restart. Do not make "
              "that call again. Read again what can be read, and go on without the rest."));
}

}  // namespace

Store Store::nested() const {
  Store store(limits_, origins_);
  store.absorb(*this);
  return store;
}

Store Store::fork() const {
  Store store = nested();
  store.literal = literal;
  store.parent_ = this;
  store.inherited_ = inherited_ + tickets_.size();
  return store;
}

void Store::absorb(const Store& nested) {
  context_ = context_ | nested.context_;
  memory_ = nested.memory_;
}

const Value& Store::redeem(Ticket ticket) const {
  const auto number = static_cast<std::size_t>(ticket);
  return number < inherited_ ? parent_->redeem(ticket) : tickets_.at(number - inherited_);
}

void Store::check_size(Extent extent) const {
  if (extent.bytes > limits_.value_bytes) fail_limit("value_bytes", limits_.value_bytes);
  if (extent.depth > limits_.value_depth) fail_limit("value_depth", limits_.value_depth);
}

void Store::spend(std::size_t memory) {
  if (memory > limits_.turn_bytes - memory_) {
    touch(origins_.make_private("size-of-all-values"));
    fail_limit("turn_bytes", limits_.turn_bytes);
  }
  memory_ += memory;
}

void Store::admit(Extent extent) {
  check_size(extent);
  spend(extent.memory());
}

void Store::admit(const Value& value, std::size_t memory) {
  check_size({value.bytes(), value.depth()});
  spend(memory);
}

void Store::issue(Value value) { tickets_.push_back(std::move(value)); }

Value Store::build(std::optional<std::vector<std::string>> keys, std::vector<Value> parts) {
  std::size_t memory = 2 * memory_per_part + parts.size() * sizeof(Value);
  for (std::size_t i = 0; keys && i < keys->size(); ++i) memory += sizeof(std::string) + (*keys)[i].size();
  spend(memory);
  const Value built =
      keys ? Value::object(std::move(*keys), std::move(parts)) : Value::array(std::move(parts));
  if (built.bytes() > limits_.value_bytes || built.depth() > limits_.value_depth) {
    touch(built.whole_label().origins());
    check_size({built.bytes(), built.depth()});
  }
  return built.under(literal);
}

// Moves `value` to `value[key]` where that is certain without JavaScript. Otherwise a container that
// lacks the key is emptied, since only its prototype matters, and its parts' labels stay out.
bool Store::step(Value& value, const Json& key) {
  check_current(value);
  const std::optional<std::string> spelled = as_name(key);
  if (!spelled) return false;
  const std::string& name = *spelled;
  const auto become = [&](const Value& next) { value = next.under(value.label()); };
  if (value.type() == Type::object) {
    if (std::optional<Value> member = value.member(name)) {
      value = std::move(*member);
      return true;
    }
    become(is_inherited(name) ? Value::object({}, {}) : Value());
    return !is_inherited(name);
  }
  if (value.type() == Type::array) {
    const std::optional<std::size_t> index = as_index(name);
    if (index && *index < value.count()) {
      value = value.part(*index);
      return true;
    }
    become(index              ? Value()
           : name == "length" ? Value::scalar(static_cast<std::int64_t>(value.count()))
                              : Value::array({}));
    return index || name == "length";
  }
  if (value.type() != Type::scalar || !value.json().is_string() || name != "length") return false;
  become(Value::scalar(static_cast<std::int64_t>(text::utf16_length(value.json().get_string()))));
  return true;
}

std::optional<Value> Store::get(Value& base, const Value& key) {
  use(key);
  const bool stepped = step(base, key.type() == Type::scalar ? key.json() : Json());
  touch(base.label().origins());
  return stepped ? std::optional(base.under(key.whole_label())) : std::nullopt;
}

void Store::add_input(Computation& computation, Value value, std::span<const Json> path) {
  while (!path.empty() && step(value, path.front())) path = path.subspan(1);
  touch(value.whole_label().origins());
  check_current(value);
  computation.label = computation.label | value.whole_label();
  computation.bytes += value.bytes();
  if (computation.bytes > limits_.compute_bytes) fail_limit("compute_bytes", limits_.compute_bytes);
  computation.inputs.push_back(std::move(value));
  computation.paths.push_back(JsonArray(path.begin(), path.end()));
}

void Store::retire(const Value& object, const Computation& by) {
  retired_.try_emplace(object.identity(), Retired{object, by.label.origins()});
}

void Store::look_at(const Value& value) {
  touch(value.label().origins());
  check_current(value);
}

void Store::use(const Value& value) {
  touch(value.whole_label().origins());
  if (value.holds_gone()) fail_gone();
  if (any_retired()) check_all_current(value);
}

void Store::check_current(const Value& value) {
  const Store* store = this;
  while (store != nullptr && !store->retired_.contains(value.identity())) store = store->parent_;
  if (store == nullptr && value.type() != Type::gone) return;
  touch(value.label().origins());
  if (store == nullptr) fail_gone();
  touch(store->retired_.at(value.identity()).by);
  fail(Status::plan_unsupported,
       Advice("This object was changed through another name. Change it through one variable only, as in "
              "`rows[i].x = 1`, or make a new one, as in `rows = rows.map(row => ({ ...row, x: 1 }))`."));
}

void Store::check_all_current(const Value& value) {
  if (value.depth() == 0) return;
  check_current(value);
  for (std::size_t i = 0; i < value.count(); ++i) check_all_current(value.bare_part(i));
}

}  // namespace coatcheck
