#include "plan/builtins.hpp"

#include <algorithm>
#include <array>

#include "plan/refusal.hpp"
#include "plan/scopes.hpp"

namespace coatcheck::plan {
namespace {

constexpr std::string_view kValues = "undefined NaN Infinity";
constexpr std::string_view kNamespaces = "Math JSON console Promise";
constexpr std::string_view kFunctions =
    "Object Array String Number Boolean BigInt Symbol Date RegExp Map Set WeakMap WeakSet Error TypeError "
    "RangeError SyntaxError ReferenceError URIError EvalError parseInt parseFloat isNaN isFinite encodeURI "
    "encodeURIComponent decodeURI decodeURIComponent escape unescape URL URLSearchParams structuredClone "
    "btoa "
    "atob TextEncoder ArrayBuffer DataView Uint8Array Uint16Array Uint32Array Int8Array Int16Array "
    "Int32Array "
    "Float32Array Float64Array";

struct Advice {
  std::string_view names;
  std::string_view instead;
};

constexpr std::array kMissingGlobals = {
    Advice{"Intl", "Call toLocaleString(\"en-US\", options) on the number or the date."},
    Advice{"globalThis global window self", "Use variables."},
    Advice{"eval Function", "Write the code in the plan, and read JSON with JSON.parse()."},
    Advice{"arguments", "Name the parameters, or use (...args)."},
    Advice{"setTimeout setInterval setImmediate queueMicrotask",
           "A plan cannot wait: make the calls in order."},
    Advice{"fetch require process XMLHttpRequest", "Only tools reach the outside: call one with run()."},
    Advice{"Buffer TextDecoder", "Use btoa(), atob() or TextEncoder."},
    Advice{"crypto performance", "Use Math.random() or Date.now()."},
    Advice{"Proxy Reflect WeakRef FinalizationRegistry Iterator", "Use plain objects and arrays."},
};

/// Static members that QuickJS and Node do not share, or whose effect no ticket can carry.
bool is_missing_member(std::string_view global, std::string_view name) {
  if (global == "Object") return among(name, "defineProperty defineProperties setPrototypeOf getPrototypeOf");
  if (global == "Array") return name == "fromAsync";
  if (global == "Math") return among(name, "sumPrecise f16round");
  if (global == "Promise") return !among(name, "all allSettled resolve reject");
  return (global == "RegExp" || global.ends_with("Error")) && name != "prototype";
}

bool is_callee(const Node& node) { return node.field == Field::function || node.field == Field::constructor; }

bool is_typeof_operand(const Node& node) {
  return node.parent->kind == Kind::unary && node.parent->op == "typeof";
}

void check_undeclared(const Node& identifier) {
  const std::string_view name = identifier.text;
  if (is_typeof_operand(identifier) && !among(name, "Intl globalThis eval Function arguments Proxy Reflect"))
    return;
  for (const Advice& advice : kMissingGlobals) {
    if (among(name, advice.names))
      refuse(identifier, concat("`", name, "` is not available. ", advice.instead));
  }
  refuse(identifier,
         concat("`", name, "` is not defined. Declare it with const or let, or if it is a tool, call run(\"",
                name, "\", {…})."));
}

void check_global(const Node& identifier) {
  const std::string_view name = identifier.text;
  const Node& parent = *identifier.parent;
  if (!is_builtin(name)) return check_undeclared(identifier);
  if (among(name, kValues)) return;
  if (is_command(name)) {
    if (identifier.field == Field::function && parent.child(Field::arguments)->kind == Kind::arguments)
      return;
    refuse(identifier, concat("`", name, "` can only be called directly. Wrap it: x => ", name, "(…)."));
  }
  if (name == "Promise" && !(identifier.field == Field::object && parent.field == Field::function &&
                             !method_name(*parent.parent).empty())) {
    refuse(identifier, "A plan cannot make its own promises or wait. Make the calls in order.");
  }
  if (identifier.field == Field::object) {
    if (!is_missing_member(name, member_name(parent))) return;
    refuse(identifier, concat("`", name, ".", member_name(parent), "` is not available. Use ",
                              name == "Promise" ? "a loop with await." : "plain objects, arrays and loops."));
  }
  // Under another name, a built-in could be changed unseen.
  const bool compared = parent.kind == Kind::binary && !parent.is_logical();
  const bool passed = parent.kind == Kind::arguments && !among(name, kNamespaces) &&
                      !calls_method_of(*parent.parent, "Object");
  if (is_callee(identifier) || is_typeof_operand(identifier) || compared || passed) return;
  refuse(identifier, concat("`", name, "` cannot be kept as a value. Write its name where it is used."));
}

void check_identifier(const Node& identifier) {
  if (identifier.text.starts_with("$$") || identifier.text.find('\\') != std::string_view::npos) {
    refuse(identifier, "A name may not start with `$$` or hold an escape. Rename it.");
  }
  if (identifier.binding == nullptr) return check_global(identifier);
  if (identifier.parent->op == "delete")
    refuse(identifier, "A variable cannot be deleted. Set it to undefined.");
  if (identifier.binding->origin != Binding::Origin::constant || !is_written(identifier)) return;
  const Node* target = &identifier;
  while (!target->parent->is(
      {Kind::declarator, Kind::for_each, Kind::assignment, Kind::compound_assignment, Kind::update})) {
    target = target->parent;
  }
  if (target->parent->kind != Kind::declarator && target->parent->keyword.empty()) {
    refuse(identifier, concat("`", identifier.text, "` is a constant. Declare it with let."));
  }
}

/// `Object.prototype.hasOwnProperty.call(…)` and the like cannot change the prototype.
bool only_borrows_method(const Node& prototype) {
  const Node& method = *prototype.parent;
  return prototype.field == Field::object && method.field == Field::object &&
         among(method_name(*method.parent->parent), "call apply");
}

void check_access(const Node& access) {
  const std::string_view name = member_name(access);
  const Node& object = *access.child(Field::object);
  const bool reflects =
      among(name, "__proto__ __defineGetter__ __defineSetter__") ||
      (name == "prototype" && !only_borrows_method(access)) ||
      (name == "constructor" && member_name(*access.parent) != "name" && access.parent->kind != Kind::binary);
  if (reflects)
    refuse(access, "Prototypes and built-ins cannot be changed or kept. Write a helper function.");
  const Binding* binding = object.binding;
  if (name == "stack" && binding != nullptr && binding->scope->node->kind == Kind::catch_) {
    refuse(access, "An error has no stack here. Use its message.");
  }
  if (binding != nullptr && binding->function != nullptr && is_written(access)) {
    refuse(access, "A function cannot have properties. Use a variable next to it.");
  }
  if (among(name, "then catch finally") && access.field == Field::function && object.kind == Kind::call &&
      object.children.front()->binding == nullptr && is_command(object.children.front()->text)) {
    refuse(access, concat(object.children.front()->text,
                          "() returns its result, not a promise. Assign it, and use try/catch for errors."));
  }
}

void check_this(const Node& node) {
  const Node* function = &enclosing_function(node);
  while (function->kind == Kind::arrow) function = &enclosing_function(*function);
  if (function->kind != Kind::method)
    refuse(node, "`this` is not supported here. Pass the object as an argument.");
}

bool is_first_directive(const Node& statement) {
  return statement.parent->kind == Kind::program && statement.parent->children.front() == &statement;
}

void check_statement(const Node& node) {
  if (node.kind == Kind::function_declaration &&
      !node.parent->is({Kind::program, Kind::block, Kind::case_})) {
    refuse(node, "Declare the function at the top level or in a block.");
  }
  if (node.kind == Kind::declaration && node.op != "var" && node.field != Field::initializer &&
      !node.parent->is({Kind::program, Kind::block, Kind::case_})) {
    throw Refusal("PLAN_SYNTAX", node.line, "A declaration cannot stand alone here. Put it in braces.");
  }
  if (node.kind == Kind::for_each && node.child(Field::value) != nullptr) {
    refuse(node, "The variable of this loop cannot have an initial value. Remove it.");
  }
  if (node.kind == Kind::string && node.parent->kind == Kind::expression_statement &&
      node.text.substr(1, node.text.size() - 2) == "use strict" && !is_first_directive(*node.parent)) {
    refuse(node, "Only the whole plan can be in strict mode. Remove this \"use strict\".");
  }
  if (node.kind == Kind::await && enclosing_function(node).parent != nullptr &&
      !enclosing_function(node).async) {
    throw Refusal("PLAN_SYNTAX", node.line,
                  "`await` is in a function that is not async. Remove it: run() returns its result.");
  }
}

}  // namespace

bool is_command(std::string_view name) { return among(name, "run extract delegate put"); }

bool is_builtin(std::string_view name) {
  return is_command(name) || among(name, kValues) || among(name, kNamespaces) || among(name, kFunctions);
}

void check_supported(const Node& node) {
  if (node.parent == nullptr) return;
  if (node.kind == Kind::identifier) check_identifier(node);
  if (node.is_access()) check_access(node);
  if (node.kind == Kind::this_) check_this(node);
  if (node.kind == Kind::property && node.text.find('\\') != std::string_view::npos) {
    refuse(node, "A name may not hold an escape. Write the character itself.");
  }
  if (node.kind == Kind::pair && fixed_key(node) == "\"__proto__\"") {
    refuse(node, "An object cannot be given a prototype. Copy the members with {...other}.");
  }
  if (node.kind == Kind::yield && !enclosing_function(node).generator) {
    refuse(node, "`yield` belongs in a generator function. Use return.");
  }
  const Node& root = access_root(node);
  if (root.kind == Kind::identifier && root.binding == nullptr && is_builtin(root.text) && is_written(node)) {
    refuse(node, "Built-ins cannot be changed. Use a variable or a helper function of your own.");
  }
  check_statement(node);
}

void check_tool(const Node& node, const std::vector<std::string>* tools) {
  if (node.kind != Kind::call || !node.child(Field::function)->is_global("run")) return;
  const Node* name = arguments(node).empty() ? nullptr : arguments(node).front();
  if (name == nullptr || !name->is({Kind::string, Kind::template_}) || !name->children.empty()) {
    refuse(
        node,
        "The tool's name must be a string literal: run(\"name\", {…}). Choose between tools with if/else.");
  }
  const std::string_view tool = name->text.substr(1, name->text.size() - 2);
  if (tools == nullptr || std::ranges::find(*tools, tool) != tools->end()) return;
  throw Refusal("UNKNOWN_TOOL", name->line,
                concat("There is no tool named ", name->text, ". Use one from the list."));
}

}  // namespace coatcheck::plan
