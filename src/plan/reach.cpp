#include "plan/reach.hpp"

#include <algorithm>
#include <unordered_set>

#include "plan/builtins.hpp"

namespace coatcheck::plan {
namespace {

bool needs_guest(const Node& node) {
  if (node.kind == Kind::await || node.async) return true;
  if (node.kind == Kind::identifier)
    return node.binding == nullptr && (is_command(node.text) || node.text == "Promise");
  return among(method_name(node), "then catch finally");
}

/// The variable that a declaration gives the function.
const Binding* variable_of(const Node& function) {
  const Node* name =
      (function.parent->kind == Kind::declarator ? *function.parent : function).child(Field::name);
  return name != nullptr ? name->binding : nullptr;
}

class Marker {
 public:
  explicit Marker(const Node& program) : program_(program) {}

  void mark(Node& start) {
    for (Node* node = &start; node != nullptr && !node->guest; node = node->parent) {
      node->guest = true;
      if (node->is_function()) values_.push_back(node);
    }
  }

  void mark(Binding& binding) {
    if (!bindings_.insert(&binding).second) return;
    binding.guest = true;
    for (Node* reference : binding.references) {
      mark(*reference);
      values_.push_back(reference);
    }
  }

  /// Marks the node and the code around it, but not its function.
  static void mark_within_function(Node& start) {
    for (Node* node = &start; node != nullptr && !node->guest && !node->is_function(); node = node->parent) {
      node->guest = true;
    }
  }

  void follow_functions() {
    while (!values_.empty()) {
      Node& value = *values_.back();
      values_.pop_back();
      follow(value);
    }
  }

 private:
  void mark_target(const Node* target) {
    if (target != nullptr && target->kind == Kind::default_pattern) target = target->child(Field::left);
    if (target != nullptr && target->binding != nullptr) mark(*target->binding);
  }

  /// Marks where an expression that gives a guest function puts it.
  void follow(Node& value) {
    Node& parent = *value.parent;
    if (value.is_function()) mark_target(value.child(Field::name));
    if (parent.kind == Kind::declarator && value.field == Field::value) {
      mark_target(parent.child(Field::name));
    } else if (parent.is({Kind::assignment, Kind::default_pattern}) && value.field == Field::right) {
      mark_target(parent.child(Field::left));
    } else if ((parent.kind == Kind::ternary && value.field != Field::condition) || parent.is_logical()) {
      values_.push_back(&parent);
    } else if (parent.kind == Kind::arguments) {
      follow_argument(value);
    } else if (parent.kind == Kind::return_ || (parent.kind == Kind::arrow && value.field == Field::body)) {
      follow_result(enclosing_function(value));
    }
  }

  void follow_argument(const Node& argument) {
    const Node& call = *argument.parent->parent;
    const Node* function = function_of(*call.children.front());
    // An earlier attempt's functions are lowered already.
    if (function == nullptr || !program_.contains(*function)) return;
    const std::vector<Node*> list = parameters(*function);
    for (std::size_t i = 0; i < std::min(list.size(), arguments(call).size()); ++i) {
      if (arguments(call)[i] == &argument) mark_target(list[i]);
    }
  }

  void follow_result(Node& function) {
    if (function.parent == nullptr || !factories_.insert(&function).second) return;
    if (function.field == Field::function) values_.push_back(function.parent);
    const Binding* variable = variable_of(function);
    if (variable == nullptr) return;
    for (Node* reference : variable->references) {
      if (reference->field == Field::function) values_.push_back(reference->parent);
    }
  }

  const Node& program_;
  std::vector<Node*> values_;
  std::unordered_set<const Binding*> bindings_;
  std::unordered_set<const Node*> factories_;
};

/// Marks where the promises in an expression are made, looking through variables and lists.
void mark_handled(Node& start, std::unordered_set<const Binding*>& seen) {
  for (std::vector<Node*> pending = {&start}; !pending.empty();) {
    Node& node = *pending.back();
    pending.pop_back();
    if (node.handled) continue;
    node.handled = true;
    if (node.is({Kind::array, Kind::spread}))
      pending.insert(pending.end(), node.children.begin(), node.children.end());
    if (calls_method_of(node, "Promise"))
      pending.insert(pending.end(), arguments(node).begin(), arguments(node).end());
    if (among(method_name(node), "then catch finally")) pending.push_back(&receiver(node));
    if (node.binding == nullptr || !seen.insert(node.binding).second) continue;
    for (const Node* reference : node.binding->references) {
      const Node& parent = *reference->parent;
      if (parent.kind == Kind::for_each && reference->field == Field::left)
        pending.push_back(parent.child(Field::right));
      if (parent.is({Kind::declarator, Kind::assignment}) && is_written(*reference)) {
        pending.push_back(parent.children.back());
      }
      if (parent.field == Field::function && method_name(*parent.parent) == "push") {
        pending.insert(pending.end(), arguments(*parent.parent).begin(), arguments(*parent.parent).end());
      }
    }
  }
}

bool is_in_try(const Node& node) {
  for (const Node* inner = &node; inner->parent != nullptr && !inner->is_function(); inner = inner->parent) {
    if (inner->parent->kind == Kind::try_ && inner->field == Field::body) return true;
  }
  return false;
}

/// The expression whose rejection the node handles, if any.
Node* handled_by(const Node& node) {
  if (node.kind == Kind::await && is_in_try(node)) return node.children.front();
  const std::string_view method = method_name(node);
  if (method.empty() || arguments(node).empty()) return nullptr;
  if (method == "allSettled") return arguments(node).front();
  const bool handles = among(method, "catch finally") || (method == "then" && arguments(node).size() > 1);
  return handles ? &receiver(node) : nullptr;
}

/// Whether the guest runs a generator item by item: it has calls, or so has a loop that goes through it.
bool is_stepped(const Node& generator) {
  const Binding* variable = variable_of(generator);
  const auto feeds_guest_loop = [](const Node* use) {
    if (use->field != Field::function) return false;
    const Node& user = *use->parent->parent;
    return user.guest && (user.kind == Kind::for_each ||
                          (user.kind == Kind::arguments && method_name(*user.parent) == "from"));
  };
  return generator.guest ||
         (variable != nullptr && std::ranges::any_of(variable->references, feeds_guest_loop));
}

/// Whether the node gives a function to a variable of the guest's, or pushes one to it. No computation could.
bool keeps_function(const Node& node) {
  const bool pushes = method_name(node) == "push" && arguments(node).size() == 1;
  if (!pushes && node.kind != Kind::assignment) return false;
  const Binding* holder = pushes ? receiver(node).binding : node.children.front()->binding;
  if (holder == nullptr ||
      function_of(pushes ? *arguments(node).front() : *node.children.back()) == nullptr) {
    return false;
  }
  const Node& home = *holder->scope->node;
  return (home.guest || home.parent == nullptr) &&
         (enclosing_function(node).guest || enclosing_function(node).parent == nullptr);
}

}  // namespace

void mark_guest(Syntax& syntax, Scopes& scopes) {
  Marker marker(syntax.program());
  std::unordered_set<const Binding*> seen;
  for (Binding& binding : scopes.bindings) {
    if (binding.guest) marker.mark(binding);
  }
  for (Node& node : syntax.nodes()) {
    if (needs_guest(node)) marker.mark(node);
    if (Node* promise = handled_by(node)) mark_handled(*promise, seen);
  }
  marker.follow_functions();
  for (Node& node : syntax.nodes()) {
    if (node.kind == Kind::yield && is_stepped(enclosing_function(node))) Marker::mark_within_function(node);
  }
  for (Node& node : syntax.nodes()) {
    if (keeps_function(node)) Marker::mark_within_function(node);
  }
}

Node* function_of(const Node& expression) {
  if (expression.is_function()) return expression.scope->node;
  return expression.binding != nullptr ? expression.binding->function : nullptr;
}

const Node* called_generator(const Node& node) {
  if (node.kind != Kind::call || node.child(Field::arguments)->kind != Kind::arguments) return nullptr;
  const Node* helper = function_of(*node.children.front());
  return helper != nullptr && helper->generator ? helper : nullptr;
}

bool is_factory(const Node& function) {
  return std::ranges::any_of(results(function), [](const Node* result) {
    return function_of(*result) != nullptr || is_table(result);
  });
}

bool is_table(const Node* node, int levels) {
  if (node == nullptr || levels == 0 || !node->is({Kind::array, Kind::object, Kind::pair})) return false;
  return std::ranges::any_of(node->children, [&](const Node* part) {
    return function_of(*part) != nullptr || is_table(part, levels - 1);
  });
}

bool gives_guest_function(const Node& expression) {
  if (!expression.guest) return false;
  if (expression.is_function() || expression.binding != nullptr) return true;
  if (expression.kind == Kind::ternary || expression.is_logical()) {
    return std::ranges::any_of(expression.children,
                               [](const Node* child) { return gives_guest_function(*child); });
  }
  const Node* callee = expression.kind == Kind::call ? function_of(*expression.children.front()) : nullptr;
  return callee != nullptr && is_factory(*callee);
}

}  // namespace coatcheck::plan
