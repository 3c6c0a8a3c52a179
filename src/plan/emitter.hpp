#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "plan/unit.hpp"

namespace coatcheck::plan {

/// Writes a plan as a generator function over `$` (guest/runtime.ts).
///
/// What reaches a tool or the reader keeps its control flow, so that the engine itself gives loops,
/// jumps and `finally` their meaning. Each variable becomes a cell, and all other code a unit.
class Emitter {
 public:
  Emitter(Scopes& scopes, AliasFinder aliases) : scopes_(scopes), aliases_(std::move(aliases)) {}

  /// Throws `Refusal`.
  [[nodiscard]] std::string plan(Node& program);

 private:
  /// Whether anything keeps an expression's value.
  enum class Use : std::uint8_t { kept, dropped };

  // emitter.cpp: variables, units and functions.
  static std::string at(const Node& node);
  static std::string name(const Binding& binding);
  static std::string op(std::string_view function, const Node& where, std::string_view operands);
  /// Code that keeps `value` in a new temporary variable, which `binding` gets.
  std::string keep(Binding*& binding, const std::string& value);
  /// Code that evaluates the node now, ending in a comma. From then on the node stands for that value.
  std::string hold(Node& node);
  std::string unit(const UnitWriter& writer);
  std::string cells(const Scope& scope);
  static std::string releasing(const Scope& scope, const std::string& code);
  std::string hoisted(const Scope& scope);
  std::string function(Node& node);
  std::string function_body(Node& node);

  // statements.cpp. Falling off the end of a statement is as `return` from, or `continue` of, its `tail`.
  std::string statement(Node& node, const Node* tail);
  std::string statements(std::span<Node* const> list, const Node* tail);
  std::string merged(std::span<Node* const> list, const Node* exit);
  std::string pure_if(Node& node);
  std::string declaration(Node& node);
  std::string for_loop(Node& node);
  std::string for_each(Node& node);
  std::string loop_body(Node& loop);
  std::string switch_statement(Node& node);
  std::string try_statement(Node& node, const Node* tail);

  // expressions.cpp
  std::string expression(Node& node, Use use = Use::kept);
  std::string plain_expression(Node& node, Use use);
  std::string condition(Node& node);
  std::string compute(Node& node, Use use, std::string_view function = "compute");
  void write_sum(UnitWriter& writer, const Node& node);
  void write_template(UnitWriter& writer, const Node& node, std::span<const std::string_view> stretches);
  void write_operand(UnitWriter& writer, const Node& node);
  std::string prepare(Node& node);
  std::string prepare_operands(Node& node);
  std::string hold_operand(Node& node);
  /// Code that gives the value of the node's first child if the guest knows it, and else `UNSET`.
  /// Empty if the guest never could, or the node is too long to be written out twice.
  std::string known_condition(const Node& node);
  std::string pure_choice(Node& node, Use use);
  std::string guarded_chain(Node& node, Node& link, Use use);
  std::string choice(Node& node, Use use);
  std::string key(Node& node);
  std::string literal(Node& node);

  // iterables.cpp. No ticket can hold an iterator.
  /// An expression all of whose items are taken at once.
  std::string iterable(Node& node);
  /// An expression that an array pattern takes apart.
  std::string pattern_source(Node& node);
  /// What a loop with calls goes through, as the operands of `iterate`.
  std::string loop_source(Node& node);
  /// The value of a declarator.
  std::string initial_value(Node& declarator);
  std::string yield(Node& node);

  // calls.cpp
  static bool is_guest_call(const Node& call);
  /// Empty if the call is a computation like any other.
  std::string call(Node& node, Use use);
  std::string guest_call(Node& node);
  std::string argument_list(Node& call);

  // assignments.cpp
  /// Code that gives `value` to a name, a member or a pattern. A declaration `initializes` its names.
  std::string bind(Node& target, const std::string& value, bool initializes);
  std::string bind_default(Node& pattern, const std::string& value, bool initializes);
  std::string bind_object(Node& pattern, const std::string& value, bool initializes);
  std::string bind_items(std::span<Node* const> targets, const std::string& items, bool initializes);
  std::string extension(Node& head, Node& whole);
  std::string modification(Node& node, Use use);

  Scopes& scopes_;
  AliasFinder aliases_;
  std::vector<std::string> units_;
  std::deque<std::string> literals_;  ///< The names of bindings that the source does not spell.
};

}  // namespace coatcheck::plan
