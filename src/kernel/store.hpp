#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "coatcheck/limits.hpp"
#include "kernel/fault.hpp"

namespace coatcheck {

/// One computation, between its request and its reply.
struct Computation {
  std::vector<Value> inputs;
  JsonArray paths;
  Label label;  ///< Of whatever comes back.
  std::size_t bytes = 0;
};

/// What the guest holds in place of a value.
enum class Ticket : std::size_t {};

/// The tickets and the context of one turn, and the label of every command that needs no tool or model.
///
/// Whatever a command looks at goes through `touch`. When the guest or the planner is to learn how
/// that command went, `reveal` moves all that it touched into the context. So the context is never
/// behind what they know. Methods throw `Fault` when the command fails.
class Store {
 public:
  Store(const Limits& limits, Origins& origins)
      : literal(origins.plan()), limits_(limits), origins_(origins) {}

  /// A throwaway store with the same tickets and context. This one must not change while it lives.
  [[nodiscard]] Store fork() const;
  /// A store for a delegate, with this context and none of these tickets.
  [[nodiscard]] Store nested() const;
  /// Takes over what a nested store has learned and used.
  void absorb(const Store& nested);

  Label literal;  ///< Of all that the running plan's author wrote: literals, keys and code.

  [[nodiscard]] const OriginSet& context() const { return context_; }
  [[nodiscard]] bool grown() const { return context_.matters(); }
  [[nodiscard]] Ticket next_ticket() const { return Ticket{inherited_ + tickets_.size()}; }

  [[nodiscard]] const OriginSet& touched() const { return touched_; }
  void begin_command() { touched_ = {}; }
  void touch(const OriginSet& origins) { touched_ = touched_ | origins; }
  void reveal() { context_ = context_ | touched_; }
  /// Gives the command's result the next ticket.
  void issue(Value value);

  [[nodiscard]] const Value& redeem(Ticket ticket) const;
  /// An array, or with `keys` an object, whose parts keep their labels.
  [[nodiscard]] Value build(std::optional<std::vector<std::string>> keys, std::vector<Value> parts);
  /// `base[key]`, or nothing if that takes a realm; `base` may then have been narrowed for it.
  [[nodiscard]] std::optional<Value> get(Value& base, const Value& key);
  /// Adds the part of `value` at `path` to a computation's inputs.
  void add_input(Computation& computation, Value value, std::span<const Json> path = {});
  /// Retires an object that a computation changed. Using a ticket that holds it ends the attempt.
  void retire(const Value& object, const Computation& by);
  [[nodiscard]] bool any_retired() const {
    return !retired_.empty() || (parent_ != nullptr && parent_->any_retired());
  }
  /// Fails if the value itself is gone or retired. Its parts may be.
  void check_current(const Value& value);

  /// Touches a scalar, or a container's shape.
  void look_at(const Value& value);
  /// Touches a value with all its parts.
  void use(const Value& value);
  /// Counts new data against the limits.
  void admit(Extent extent);
  /// The same for a value that a worker wrote, and that took `memory`.
  void admit(const Value& value, std::size_t memory);

 private:
  struct Retired {
    Value object;  ///< Keeps its identity from being reused.
    OriginSet by;
  };

  bool step(Value& value, const Json& key);
  void check_all_current(const Value& value);
  void check_size(Extent extent) const;
  void spend(std::size_t memory);

  const Limits& limits_;
  Origins& origins_;
  const Store* parent_ = nullptr;
  std::size_t inherited_ = 0;  ///< The first tickets are the parent's.
  std::vector<Value> tickets_;
  std::unordered_map<const void*, Retired> retired_;
  OriginSet touched_;
  OriginSet context_;
  std::size_t memory_ = 0;
};

}  // namespace coatcheck
