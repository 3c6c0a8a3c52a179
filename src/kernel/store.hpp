#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "coatcheck/limits.hpp"
#include "kernel/fault.hpp"
#include "kernel/wire.hpp"

namespace coatcheck {

/// One computation, between its request and its reply.
struct Computation {
  Wire wire;
  std::vector<Value> inputs;
  JsonArray paths;
  Label label;  ///< Of whatever comes back.
  std::size_t bytes = 0;
};

/// The tickets and the context of one turn, and the label of every command that needs no tool or model.
///
/// Whatever a command looks at goes through `touch`. When the guest or the planner is to learn how
/// that command went, `reveal` moves all that it touched into the context. So the context is never
/// behind what they know. Methods throw `Fault` when the command fails.
class Store {
 public:
  Store(const Limits& limits, Origins& origins) : limits_(limits), origins_(origins) {}

  [[nodiscard]] const OriginSet& context() const { return context_; }
  [[nodiscard]] bool grown() const { return context_.matters(); }
  [[nodiscard]] std::size_t next_ticket() const { return tickets_.size(); }

  [[nodiscard]] const OriginSet& touched() const { return touched_; }
  void begin_command() { touched_ = {}; }
  void touch(const OriginSet& origins) { touched_ = touched_ | origins; }
  void reveal() { context_ = context_ | touched_; }
  /// Gives the command's result the next ticket.
  void issue(Value value);

  /// A ticket number, or a literal in brackets.
  [[nodiscard]] Value operand(const Json& operand);
  [[nodiscard]] Value put(const Json& literal);
  [[nodiscard]] Value build(const Json& operands);
  /// `base[key]`, or nothing if that takes a realm; `base` may then have been narrowed for it.
  [[nodiscard]] std::optional<Value> get(Value& base, const Value& key);
  /// Adds the part of `value` at `path` to a computation's inputs.
  void add_input(Computation& computation, Value value, std::span<const Json> path = {});
  /// Retires the objects that a computation changed. Using a ticket that holds one ends the attempt.
  void retire(const Computation& computation, const JsonArray& changed);

  /// Touches a scalar, or a container's shape.
  void look_at(const Value& value);
  /// Touches a value with all its parts.
  void use(const Value& value);
  /// Counts new data against the limits.
  void admit(Extent extent);
  /// The same for a value that a worker wrote, which it returns with no label of its own.
  [[nodiscard]] Value admit(Wire& wire, const Json& written);

 private:
  struct Retired {
    Value object;  ///< Keeps its identity from being reused.
    OriginSet by;
  };

  bool step(Value& value, const Json& key);
  void check_current(const Value& value);
  void check_all_current(const Value& value);
  void check_size(Extent extent) const;
  void spend(std::size_t memory);

  const Limits& limits_;
  Origins& origins_;
  std::vector<Value> tickets_;
  std::unordered_map<const void*, Retired> retired_;
  OriginSet touched_;
  OriginSet context_;
  std::size_t memory_ = 0;
};

}  // namespace coatcheck
