#pragma once

#include "plan/scopes.hpp"
#include "plan/syntax.hpp"

namespace coatcheck::plan {

/// Sets `Node::guest`, `Node::handled` and `Binding::guest`.
///
/// Functions are followed through variables, arguments and results. One that travels any other way
/// reaches a computation as an input, and the guest refuses it there.
void mark_guest(Syntax& syntax, Scopes& scopes);

/// The function that an expression is or names, if syntax tells.
[[nodiscard]] Node* function_of(const Node& expression);

/// The generator function that the node calls, if syntax tells.
[[nodiscard]] const Node* called_generator(const Node& node);

/// Whether the node is an array or object literal with a function in it.
[[nodiscard]] bool is_table(const Node* node, int levels = 4);

/// Whether a function returns a function or a table. The guest runs it when the result is to be kept.
[[nodiscard]] bool is_factory(const Node& function);

/// Whether an expression's value may be a function that runs in the guest.
[[nodiscard]] bool gives_guest_function(const Node& expression);

}  // namespace coatcheck::plan
