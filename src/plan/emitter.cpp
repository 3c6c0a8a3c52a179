#include "plan/emitter.hpp"

#include <algorithm>

#include "plan/reach.hpp"
#include "plan/writes.hpp"

namespace coatcheck::plan {
namespace {

using Origin = Binding::Origin;

/// Whether a function that uses the variable might be kept, as an array method's callback is not.
bool may_outlive_scope(const Binding& variable) {
  return std::ranges::any_of(variable.references, [&](const Node* use) {
    for (const Node* around = use; around != nullptr && around != variable.scope->node;
         around = around->parent) {
      const bool is_callback = around->parent != nullptr && around->parent->kind == Kind::arguments &&
                               !method_name(*around->parent->parent).empty() &&
                               changed_expression(*around->parent->parent) == nullptr;
      if (around->is_function() && !is_callback) return true;
    }
    return false;
  });
}

}  // namespace

std::string Emitter::plan(Node& program) {
  const std::string body = statements(program.children, &program);
  const std::string entry = concat(cells(*program.scope), hoisted(*program.scope));
  // `u` holds the units, and `t` the temporary variables of the running function.
  return concat("function*($){const t={},u=", list_of(units_), ";\n",
                is_strict(program) ? "$.useStrict();" : "", entry, body, "}");
}

std::string Emitter::at(const Node& node) {
  return concat("'", std::to_string(node.line), ",", std::to_string(node.column), "'");
}

std::string Emitter::name(const Binding& binding) {
  if (binding.origin == Origin::literal) return concat("{value:", binding.name, "}");
  return concat(binding.origin == Origin::temporary ? "t.c" : "c", std::to_string(binding.number));
}

std::string Emitter::op(std::string_view function, const Node& where, std::string_view operands) {
  return concat("(yield*$.", function, "(", at(where), ",", operands, "))");
}

std::string Emitter::keep(Binding*& binding, const std::string& value) {
  binding = &scopes_.add({}, Origin::temporary, nullptr);
  return concat(name(*binding), "={value:", value, "},");
}

std::string Emitter::hold(Node& node) {
  return node.held != nullptr ? "" : keep(node.held, expression(node));
}

/// The unit and its cells, as two arguments.
std::string Emitter::unit(const UnitWriter& writer) {
  std::vector<std::string> names;
  for (const Binding* binding : writer.cells()) names.push_back(name(*binding));
  units_.push_back(writer.finish());
  return concat("u[", std::to_string(units_.size() - 1), "],", list_of(names));
}

/// Declares the cells of a scope.
std::string Emitter::cells(const Scope& scope) {
  std::string code;
  for (const Binding* binding : scope.bindings) {
    const char* value = binding->origin == Origin::var ? "undefined" : "$.UNSET";
    std::string cell = concat("{value:", value, ",name:", quote(binding->name), "}");
    if (binding->origin == Origin::inherited) {
      cell = concat("$.inherit(", quote(binding->name), ")");
    } else if (binding->origin == Origin::attached) {
      cell = concat("$.attached(", at(*binding->references.front()), ",", quote(binding->name), ")");
    } else if (scope.outer == nullptr) {
      cell = concat("$.topLevel(", cell, ")");
    }
    code += concat(code.empty() ? "let " : ",", name(*binding), "=", cell);
  }
  return code.empty() ? code : code + ";";
}

/// Runs `code`, and then lets go of the scope's variables, so that no later computation keeps them up to
/// date.
std::string Emitter::releasing(const Scope& scope, const std::string& code) {
  std::string releases;
  for (const Binding* binding : scope.bindings) {
    if (!may_outlive_scope(*binding)) releases += concat("$.release(", name(*binding), ");");
  }
  return releases.empty() ? code : concat("try{", code, "}finally{", releases, "}");
}

std::string Emitter::hoisted(const Scope& scope) {
  std::string code;
  for (Node* declaration : scope.hoisted) {
    code += concat(name(*declaration->child(Field::name)->binding), ".value=", function(*declaration), ";\n");
  }
  return code;
}

std::string Emitter::function(Node& node) {
  std::string pure = "undefined,[]";
  if (!node.guest) pure = unit(UnitWriter(aliases_, {&node, &node}).code(node));
  const bool runs_here = node.guest || (node.generator ? node.child(Field::body)->guest : is_factory(node));
  const char* kind = node.generator ? ",'generator'" : node.async ? ",'async'" : "";
  std::string closure =
      concat("new $.Closure(", pure, runs_here ? concat(",", function_body(node), kind) : "", ")");
  const Node* own_name = node.kind == Kind::function ? node.child(Field::name) : nullptr;
  if (own_name == nullptr || !runs_here) return closure;
  const std::string cell = name(*own_name->binding);
  return concat("(", cell, "=>", cell, ".value=", closure, ")({})");
}

std::string Emitter::function_body(Node& node) {
  Node& body = *node.child(Field::body);
  const std::vector<Node*> list = parameters(node);
  std::string rest = "undefined";
  if (!list.empty() && list.back()->kind == Kind::rest_pattern) {
    rest = concat("$.container(args.slice(", std::to_string(list.size() - 1), "))");
  }
  const std::string items = rest == "undefined" ? "args"
                                                : concat("Object.assign([],args,{",
                                                         std::to_string(list.size() - 1), ":", rest, "})");
  const std::string entry = concat(cells(*node.scope), bind_items(list, items, true), ";\n");
  const std::string code =
      body.kind == Kind::block ? statement(body, &node) : concat("return ", expression(body), ";");
  return concat("function*(args){const t={};", entry, releasing(*node.scope, code), "}");
}

}  // namespace coatcheck::plan
