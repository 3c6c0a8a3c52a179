#pragma once

#include "plan/scopes.hpp"
#include "plan/syntax.hpp"

namespace coatcheck::plan {

/// The expression whose object the node changes directly, if any.
[[nodiscard]] const Node* changed_expression(const Node& node);

/// Whether the node by itself may change an object from outside `extent`. It must err towards yes: a
/// realm looks for changes only where it is told to.
[[nodiscard]] bool may_write(const Node& node, Extent extent);

/// Whether the node may take an entry out of a `Map` or a `Set`.
[[nodiscard]] bool may_remove(const Node& node);
/// Whether the node may put one in.
[[nodiscard]] bool may_add(const Node& node);

/// Whether the node may make a regular expression that keeps a position and outlives its statement.
[[nodiscard]] bool makes_stateful_regex(const Node& node);

/// Whether an expression's value is certain to be a string.
[[nodiscard]] bool is_text(const Node& expression);

/// In `a = a + …` or a template that starts the same way, the second `a`. For any other node, null.
[[nodiscard]] Node* extended_by(const Node& assignment);

/// Whether an expression's value is certain to be a primitive, unless the plan defines methods.
[[nodiscard]] bool is_primitive(const Node& expression);

/// Sets `drops_results`, unless the plan may have a `forEach` of its own: it names one other than to call it,
/// or uses a function as a value.
void mark_for_each(Syntax& syntax);

}  // namespace coatcheck::plan
