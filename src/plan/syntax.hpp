#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace coatcheck::plan {

struct Binding;
struct Scope;

// clang-format off
enum class Kind : std::uint8_t {
  program, block, expression_statement, declaration, declarator, empty, if_, switch_, switch_body, case_, for_,
  for_each, while_, do_, try_, catch_, break_, continue_, return_, throw_, labeled, label,
  function_declaration, function, arrow, method, parameters,
  identifier, property, number, string, constant, regex, template_, this_, array, hole, object, pair, spread,
  member, subscript, call, new_, arguments, await, yield, unary, binary, ternary, sequence,
  assignment, compound_assignment, update,
  object_pattern, array_pattern, pair_pattern, default_pattern, rest_pattern,
};

/// A child's part in its parent, by the grammar's own names.
enum class Field : std::uint8_t {
  none, alternative, argument, arguments, body, condition, consequence, constructor, finalizer, function,
  handler, increment, index, initializer, key, label, left, name, object, parameter, parameters, property, right,
  value,
};
// clang-format on

/// A piece of a plan. Parentheses, comments and punctuation have no nodes.
struct Node {
  Kind kind{};
  Field field = Field::none;
  Node* parent = nullptr;
  std::vector<Node*> children;
  std::string_view text;
  /// The operator, or the keyword of a declaration. For `for_each`, `in` or `of`.
  std::string_view op;
  /// `var`, `let` or `const` in a `for_each`.
  std::string_view keyword;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  bool parenthesized = false;
  bool optional = false;   ///< A `?.` link.
  bool computed = false;   ///< A key in brackets.
  bool shorthand = false;  ///< An identifier that is also its own key.
  bool async = false;
  bool generator = false;  ///< `function*` or `yield*`.

  /// Set by `resolve`: what an identifier names (null for a global), and the scope that a node opens.
  Binding* binding = nullptr;
  Scope* scope = nullptr;
  /// Whether a jump leaves this statement. `exit` is the function or loop if all are `return` or `continue`
  /// for the same one.
  bool exits = false;
  const Node* exit = nullptr;

  /// Set by `mark_guest`: it reaches a tool, the reader or a promise, so no one computation can hold it.
  bool guest = false;
  /// It makes promises whose rejection the plan handles.
  bool handled = false;

  /// Set by `mark_for_each`: a call of the language's own `forEach`, which drops what its callback returns.
  bool drops_results = false;

  /// Set while emitting: the temporary variable that already holds this expression's value.
  Binding* held = nullptr;

  [[nodiscard]] Node* child(Field wanted) const;
  [[nodiscard]] bool is(std::initializer_list<Kind> kinds) const;
  [[nodiscard]] bool is_function() const;
  /// `a.b` or `a[b]`.
  [[nodiscard]] bool is_access() const;
  /// `&&`, `||` or `??`.
  [[nodiscard]] bool is_logical() const;
  [[nodiscard]] bool is_global(std::string_view name) const;
  [[nodiscard]] bool contains(const Node& other) const;
};

/// A plan's text and its tree.
class Syntax {
 public:
  /// Throws `Refusal` for a syntax error, syntax that plans lack, or nesting past `depth_limit`.
  Syntax(std::string_view source, std::size_t depth_limit);
  Syntax(const Syntax&) = delete;
  Syntax& operator=(const Syntax&) = delete;

  [[nodiscard]] Node& program() { return nodes_.front(); }
  [[nodiscard]] const std::string& source() const { return source_; }
  /// Every node, parents first, in the order of the text.
  [[nodiscard]] std::deque<Node>& nodes() { return nodes_; }

 private:
  std::string source_;
  std::deque<Node> nodes_;
};

/// Throws a `PLAN_UNSUPPORTED` refusal.
[[noreturn]] void refuse(const Node& where, const std::string& message);

/// Whether `word` is among the space-separated `words`.
[[nodiscard]] bool among(std::string_view word, std::string_view words);

/// `b` of `a.b` or `a["b"]`; empty for anything else.
[[nodiscard]] std::string_view member_name(const Node& node);
/// `b` of the call `a.b(…)`; empty for anything else.
[[nodiscard]] std::string_view method_name(const Node& node);
/// `a` of the call `a.b(…)`.
[[nodiscard]] Node& receiver(const Node& call);
/// Whether the node calls a method of the global of that name.
[[nodiscard]] bool calls_method_of(const Node& node, std::string_view global);
/// The arguments of a call or a `new`; for a tagged template, its substitutions.
[[nodiscard]] const std::vector<Node*>& arguments(const Node& call);
/// `a` of `a.b[c].d`.
[[nodiscard]] const Node& access_root(const Node& node);
/// Whether the node is assigned to, updated or deleted, or receives a value in a pattern.
[[nodiscard]] bool is_written(const Node& node);
/// The nearest function around the node, or else the program.
[[nodiscard]] Node& enclosing_function(const Node& node);
/// The expressions whose value a function may return.
[[nodiscard]] const std::vector<Node*>& results(const Node& function);
/// A function's parameters, each an identifier or a pattern.
[[nodiscard]] std::vector<Node*> parameters(const Node& function);

/// Whether a plan starts with "use strict".
[[nodiscard]] bool is_strict(const Node& program);

/// `text` as a string literal.
[[nodiscard]] std::string quote(std::string_view text);
/// The key of an access or a pair as a JavaScript literal; empty if it is computed.
[[nodiscard]] std::string fixed_key(const Node& node);

/// Concatenates the pieces.
template <typename... Pieces>
[[nodiscard]] std::string concat(const Pieces&... pieces) {
  std::string text;
  (text.append(pieces), ...);
  return text;
}

}  // namespace coatcheck::plan
