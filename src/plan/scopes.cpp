#include "plan/scopes.hpp"

#include <unordered_set>

#include "plan/builtins.hpp"
#include "plan/refusal.hpp"

namespace coatcheck::plan {
namespace {

using Origin = Binding::Origin;

bool is_loop(const Node& node) { return node.is({Kind::for_, Kind::for_each, Kind::while_, Kind::do_}); }

Node& jump_target(const Node& jump) {
  if (jump.kind == Kind::return_) return enclosing_function(jump);
  const Node* label = jump.child(Field::label);
  for (Node* around = jump.parent; around != nullptr && !around->is_function(); around = around->parent) {
    if (label == nullptr) {
      if (is_loop(*around) || (jump.kind == Kind::break_ && around->kind == Kind::switch_)) return *around;
    } else if (around->kind == Kind::labeled && around->child(Field::label)->text == label->text) {
      if (jump.kind == Kind::break_) return *around;
      while (around->kind == Kind::labeled) around = around->child(Field::body);
      if (is_loop(*around)) return *around;
      break;
    }
  }
  throw Refusal("PLAN_SYNTAX", jump.line,
                "This `break` or `continue` has no loop or label to go to. In a callback, use `return`.");
}

void mark_exits(Node& jump) {
  const Node& target = jump_target(jump);
  const Node* exit = jump.kind == Kind::break_ ? nullptr : &target;
  for (Node* left = &jump; left != &target; left = left->parent) {
    left->exit = !left->exits || left->exit == exit ? exit : nullptr;
    left->exits = true;
  }
}

class Resolver {
 public:
  Resolver(const Inherited& inherited, Scopes& scopes) : inherited_(inherited), scopes_(scopes) {}

  void visit(Node& node) {
    Scope* const outer = scope_;
    if (node.is_function()) {
      visit_function(node);
    } else if (node.kind == Kind::identifier) {
      visit_identifier(node);
    } else if (node.kind == Kind::assignment) {
      visit(*node.child(Field::right));
      visit(*node.child(Field::left));
    } else {
      open(node);
      for (Node* child : node.children) visit(*child);
    }
    if (node.is({Kind::return_, Kind::break_, Kind::continue_})) mark_exits(node);
    if (node.kind == Kind::return_ && !node.children.empty()) {
      enclosing_function(node).scope->results.push_back(node.children.front());
    }
    scope_ = outer;
  }

  /// Outside strict mode, a function in a block and a variable with no declaration outlive their block.
  void check_unresolved() const {
    for (const Node* identifier : unresolved_) {
      if (!implicit_.contains(identifier->text) && !block_functions_.contains(identifier->text)) continue;
      refuse(*identifier,
             concat("`", identifier->text, "` may not be defined here. Declare it with const or let first."));
    }
  }

 private:
  void enter(Node& node) {
    Scope& scope = scopes_.scopes.emplace_back();
    scope.node = &node;
    scope.outer = scope_;
    scope_ = node.scope = &scope;
  }

  /// Enters the node's scope, if it has one, and declares what belongs there.
  void open(Node& node) {
    if (!node.is({Kind::program, Kind::block, Kind::switch_body, Kind::for_, Kind::for_each, Kind::catch_}))
      return;
    enter(node);
    if (node.kind == Kind::program) declare_vars(node);
    if (node.kind == Kind::catch_ && node.child(Field::parameter) != nullptr) {
      declare(*node.child(Field::parameter), Origin::let);
    }
    if (node.kind == Kind::for_each && among(node.keyword, "let const")) {
      declare(*node.child(Field::left), node.keyword == "let" ? Origin::let : Origin::constant);
    }
    for (Node* child : node.children) {
      declare_statement(*child);
      if (child->kind != Kind::case_) continue;
      for (Node* statement : child->children) declare_statement(*statement);
    }
  }

  void declare_statement(Node& statement) {
    if (statement.kind == Kind::declaration && statement.op != "var") {
      declare_all(statement, statement.op == "let" ? Origin::let : Origin::constant);
    }
    if (statement.kind != Kind::function_declaration) return;
    const Node& name = *statement.child(Field::name);
    const Node& home = *scope_->node;
    const bool in_body = home.parent == nullptr || home.parent->is_function();
    // Outside strict mode, a function in a block also overwrites the variable of its name further out.
    if (!in_body && (find(scope_->outer, name.text) != nullptr || is_builtin(name.text))) {
      refuse(name, concat("A function in a block may not reuse the name `", name.text, "`. Rename it."));
    }
    if (!in_body) block_functions_.insert(name.text);
    // In a function's body it shares a variable with a `var` or a parameter of its name.
    Scope& owner = home.parent != nullptr && in_body ? *scope_->outer : *scope_;
    add(name.text, Origin::function, owner).function = &statement;
    scope_->hoisted.push_back(&statement);
  }

  Binding& add(std::string_view name, Origin origin, Scope& scope) {
    const auto found = scope.by_name.find(name);
    return found != scope.by_name.end() ? *found->second : scopes_.add(name, origin, &scope);
  }

  void declare(const Node& pattern, Origin origin) {
    if (pattern.kind == Kind::identifier) add(pattern.text, origin, *scope_);
    if (pattern.is_access()) throw Refusal("PLAN_SYNTAX", pattern.line, "Only a name can be declared here.");
    for (const Node* child : pattern.children) {
      if (child->field != Field::key && child->field != Field::right) declare(*child, origin);
    }
  }

  void declare_all(const Node& declaration, Origin origin) {
    for (const Node* declarator : declaration.children) {
      const Node& name = *declarator->child(Field::name);
      declare(name, origin);
      Node* value = declarator->child(Field::value);
      if (name.kind != Kind::identifier || value == nullptr) continue;
      Binding& binding = add(name.text, origin, *scope_);
      (value->is_function() ? binding.function : binding.initial) = value;
    }
  }

  void declare_vars(const Node& node) {
    if (node.kind == Kind::declaration && node.op == "var") declare_all(node, Origin::var);
    if (node.keyword == "var") declare(*node.child(Field::left), Origin::var);
    for (const Node* child : node.children) {
      if (!child->is_function()) declare_vars(*child);
    }
  }

  void visit_function(Node& function) {
    Node* name = function.child(Field::name);
    if (function.kind == Kind::function && name != nullptr) {
      // The scope of a function expression's own name lies around that of its parameters.
      enter(*name);
      add(name->text, Origin::constant, *scope_).function = &function;
    }
    if (name != nullptr) visit(*name);
    enter(function);
    const std::vector<Node*> list = parameters(function);
    for (const Node* parameter : list) declare(*parameter, Origin::var);
    for (Node* parameter : list) visit(*parameter);
    Node& body = *function.child(Field::body);
    if (body.kind == Kind::block) {
      declare_vars(body);
    } else {
      scope_->results.push_back(&body);
    }
    visit(body);
  }

  static Binding* find(const Scope* scope, std::string_view name) {
    for (; scope != nullptr; scope = scope->outer) {
      if (const auto found = scope->by_name.find(name); found != scope->by_name.end()) return found->second;
    }
    return nullptr;
  }

  void visit_identifier(Node& identifier) {
    Binding* binding = find(scope_, identifier.text);
    if (binding == nullptr) binding = find_outside(identifier);
    if (binding == nullptr) return unresolved_.push_back(&identifier);
    identifier.binding = binding;
    binding->references.push_back(&identifier);
  }

  Binding* find_outside(const Node& identifier) {
    const std::string_view name = identifier.text;
    Scope& top = scopes_.scopes.front();
    const auto earlier = inherited_.find(name);
    if (earlier != inherited_.end()) {
      Binding& binding = add(name, Origin::inherited, top);
      binding.function = earlier->second->function;
      binding.initial = earlier->second->initial;
      binding.guest = earlier->second->guest;
      return &binding;
    }
    if (among(name, "inputs answers")) return &add(name, Origin::attached, top);
    Scope* reach = is_builtin(name) || is_strict(*top.node) ? nullptr : reach_of_assignment(identifier);
    if (reach == nullptr) return nullptr;
    Binding*& implicit = implicit_[name];
    if (implicit == nullptr) {
      implicit = &scopes_.add(name, Origin::var, &top);
      top.by_name.erase(name);
    }
    return reach->by_name[name] = implicit;
  }

  /// Where a variable that is assigned without a declaration is certain to have a value from here on.
  static Scope* reach_of_assignment(const Node& identifier) {
    const Node* target = &identifier;
    while (is_written(*target) &&
           target->parent->is({Kind::array_pattern, Kind::object_pattern, Kind::pair_pattern})) {
      target = target->parent;
    }
    if (target->field != Field::left) return nullptr;
    const Node& write = *target->parent;
    if (write.kind == Kind::for_each) return write.scope;
    if (write.kind != Kind::assignment) return nullptr;
    if (write.field == Field::initializer) return write.parent->scope;
    const bool direct = write.parent->kind == Kind::expression_statement &&
                        write.parent->parent->is({Kind::program, Kind::block});
    return direct ? write.parent->parent->scope : nullptr;
  }

  const Inherited& inherited_;
  Scopes& scopes_;
  Scope* scope_ = nullptr;
  std::unordered_map<std::string_view, Binding*> implicit_;
  std::unordered_set<std::string_view> block_functions_;
  std::vector<const Node*> unresolved_;
};

}  // namespace

bool Extent::covers(const Node& node) const {
  return node.parent != nullptr && first->text.data() <= node.text.data() &&
         node.text.data() + node.text.size() <= last->text.data() + last->text.size();
}

bool Extent::owns(const Binding& binding) const {
  if (binding.scope == nullptr) return false;
  const Node& home = *binding.scope->node;
  if (covers(home)) return true;
  const bool lexical = binding.origin == Origin::let || binding.origin == Origin::constant;
  return lexical && first != last && first->parent == &home && covers(*binding.references.front());
}

Binding& Scopes::add(std::string_view name, Binding::Origin origin, Scope* scope) {
  Binding& binding = bindings.emplace_back();
  binding.name = name;
  binding.origin = origin;
  binding.number = bindings.size() - 1;
  binding.scope = scope;
  if (scope != nullptr) {
    scope->bindings.push_back(&binding);
    scope->by_name[name] = &binding;
  }
  return binding;
}

void resolve(Node& program, const Inherited& inherited, Scopes& scopes) {
  Resolver resolver(inherited, scopes);
  resolver.visit(program);
  resolver.check_unresolved();
}

}  // namespace coatcheck::plan
