#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/extent.hpp"
#include "base/rope.hpp"
#include "kernel/label.hpp"

namespace coatcheck {

/// An immutable value with a label on every part. Copies share the data.
///
/// A part's label is its own, joined with every label that was laid over it or over what holds it.
/// Only results have own labels, and each includes the shapes on the way to it. That is how a
/// trusted field can be more trusted than the result around it.
class Value {
 public:
  enum class Type : std::uint8_t {
    undefined,
    scalar,  ///< Null, a boolean, a number or a string.
    array,
    object,
    opaque,  ///< Only realms understand it. Its two parts are its state and its JSON form.
    gone,    ///< A result that a resume could not bring back.
  };

  Value() : Value(Type::undefined, nullptr, {}) {}
  [[nodiscard]] static Value scalar(Json json, Label own = {}) {
    return {Type::scalar, std::move(json), std::move(own)};
  }
  [[nodiscard]] static Value gone() { return {Type::gone, nullptr, {}}; }
  [[nodiscard]] static Value array(std::vector<Value> parts, Label own = {});
  /// `keys` are distinct. Integer keys move to the front, as in JavaScript.
  [[nodiscard]] static Value object(std::vector<std::string> keys, std::vector<Value> parts, Label own = {});
  [[nodiscard]] static Value opaque(std::string_view tag, bool truthy, Value state, Value as_json);
  [[nodiscard]] static Value from_json(const Json& json);

  /// The same value with `label` laid over it and all its parts.
  [[nodiscard]] Value under(const Label& label) const;
  /// The same, for a computation's result. `label` has all that is on its parts, so those need no joining.
  [[nodiscard]] Value covered_by(const Label& label) const;
  /// An equal value with equal labels, in which every array and object is a new one to the plan.
  [[nodiscard]] Value copy() const;
  /// The label of a scalar, or of a container's shape.
  [[nodiscard]] Label label() const { return over_ | node_->own; }
  /// What was laid over it. Of a result's own origins, it has those that took part in picking this value.
  [[nodiscard]] const Label& over() const { return over_; }
  /// The join over the value and all its parts.
  [[nodiscard]] Label whole_label() const;
  void add_to(Label& all) const;

  [[nodiscard]] Type type() const { return node_->type; }
  /// A scalar's content, or an opaque value's tag; otherwise null.
  [[nodiscard]] const Json& json() const { return node_->json; }
  [[nodiscard]] bool truthy() const;
  [[nodiscard]] bool nullish() const { return type() <= Type::scalar && json().is_null(); }

  [[nodiscard]] std::size_t count() const { return node_->inside ? node_->inside->count() : 0; }
  [[nodiscard]] const std::string& key(std::size_t index) const { return node_->inside->name(index); }
  [[nodiscard]] Value part(std::size_t index) const {
    return covered_ ? bare_part(index).covered_by(over_) : bare_part(index).under(over_);
  }
  /// A part without the labels over its container: for walks that read data and no label.
  [[nodiscard]] const Value& bare_part(std::size_t index) const { return node_->inside->item(index); }
  [[nodiscard]] std::optional<Value> member(std::string_view name) const;
  [[nodiscard]] RopeKey as_key() const;
  /// The index of an object's member, or of an array's item among those at every `stride`th place.
  [[nodiscard]] std::optional<std::size_t> find(const RopeKey& key, std::size_t stride = 1) const;

  /// Rises with each container that is made, so a container holds none with a later birth. A scalar's is 0.
  [[nodiscard]] std::uint64_t birth() const { return node_->birth; }

  /// Equal for two values that are the same object to the plan.
  [[nodiscard]] const void* identity() const { return node_.get(); }
  /// Text counts its bytes and every part 8 more. A part that occurs twice counts twice.
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::size_t depth() const { return node_->inside ? node_->inside->summary().depth + 1 : 0; }
  [[nodiscard]] bool holds_gone() const {
    return node_->inside ? node_->inside->summary().holds_gone : type() == Type::gone;
  }

  /// An opaque value's JSON form, under its whole label. Any other value is itself.
  [[nodiscard]] Value plain() const { return type() == Type::opaque ? part(1).under(whole_label()) : *this; }
  /// What `JSON.stringify` makes of it.
  [[nodiscard]] Json to_json() const;

 private:
  friend class Edits;
  static constexpr std::size_t most_bytes = SIZE_MAX / 4;

  /// Over all of a container's parts.
  struct Summary {
    void add(std::string_view key, const Value& part);
    void add(const Summary& other);

    std::size_t bytes = 0;
    std::size_t depth = 0;
    std::uint64_t latest_birth = 0;
    bool holds_gone = false;
  };
  using Parts = Rope<Value, Summary, Label>;
  struct Node {
    Type type;
    bool falsy;
    Json json;
    Label own;
    Parts::Ptr inside;
    std::uint64_t birth;
  };

  Value(Type type, Json json, Label own, Parts::Ptr inside = nullptr, bool falsy = false);

  std::shared_ptr<const Node> node_;
  Label over_;
  bool covered_ = false;
};

/// The array index that `key` spells, if it does.
[[nodiscard]] std::optional<std::size_t> as_index(std::string_view key);

}  // namespace coatcheck
