#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "plan/syntax.hpp"

namespace coatcheck::plan {

/// A variable.
struct Binding {
  enum class Origin : std::uint8_t {
    var,  ///< Also a parameter, and a name that is assigned and never declared.
    let,
    constant,
    function,
    inherited,  ///< A top-level variable of an earlier attempt.
    attached,   ///< `inputs` or `answers`.
    temporary,  ///< Made by the emitter; it has no name and no scope.
    literal,    ///< Likewise, and its name is its value.
  };

  std::string_view name;
  Origin origin = Origin::var;
  /// Numbers a plan's bindings from 0.
  std::size_t number = 0;
  const Scope* scope = nullptr;
  /// Every identifier that names it, declarations included.
  std::vector<Node*> references;
  /// The function, or else the expression, that its declaration gives it. May be in an earlier plan.
  Node* function = nullptr;
  Node* initial = nullptr;
  /// It may hold a function that runs in the guest.
  bool guest = false;
};

struct Scope {
  Node* node = nullptr;
  Scope* outer = nullptr;
  std::vector<Binding*> bindings;
  std::unordered_map<std::string_view, Binding*> by_name;
  /// The function declarations to set up on entry.
  std::vector<Node*> hoisted;
  /// For a function, what it may return.
  std::vector<Node*> results;
};

/// A stretch of a plan: one node, or the last statements of a list.
struct Extent {
  const Node* first;
  const Node* last;

  /// Never true of the program.
  [[nodiscard]] bool covers(const Node& node) const;
  /// Whether the variable lives and dies within the stretch.
  [[nodiscard]] bool owns(const Binding& binding) const;
};

/// The top-level variables of earlier attempts.
using Inherited = std::unordered_map<std::string_view, const Binding*>;

/// Owns the variables of one plan.
struct Scopes {
  std::deque<Scope> scopes;
  std::deque<Binding> bindings;

  Binding& add(std::string_view name, Binding::Origin origin, Scope* scope);
};

/// Ties each identifier to its variable and each jump to its target. Throws `Refusal`.
void resolve(Node& program, const Inherited& inherited, Scopes& scopes);

}  // namespace coatcheck::plan
