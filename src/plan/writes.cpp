#include "plan/writes.hpp"

#include "plan/reach.hpp"

namespace coatcheck::plan {
namespace {

constexpr std::string_view kMutators =
    "push pop shift unshift splice sort reverse fill copyWithin add set delete clear append setTime setDate "
    "setFullYear setYear setMonth setHours setMinutes setSeconds setMilliseconds setUTCDate setUTCFullYear "
    "setUTCMonth setUTCHours setUTCMinutes setUTCSeconds setUTCMilliseconds compile next";
constexpr std::string_view kTakeCallbackFirst =
    "map forEach filter find findIndex findLast findLastIndex some every flatMap reduce reduceRight sort "
    "toSorted then catch finally";
constexpr std::string_view kTakeCallbackLater = "replace replaceAll from groupBy";
constexpr std::string_view kObjectMutators = "assign freeze seal preventExtensions";
constexpr std::string_view kPrimitiveMethods =
    "join includes has some every indexOf lastIndexOf findIndex findLastIndex startsWith endsWith test "
    "toString toFixed toUpperCase toLowerCase trim trimStart trimEnd padStart padEnd repeat substring charAt "
    "replace replaceAll localeCompare toISOString toLocaleString toLocaleDateString toLocaleTimeString "
    "getTime stringify isArray forEach push unshift";

bool has_stateful_flag(const Node& regex) {
  return regex.text.find_first_of("gy", regex.text.rfind('/')) != std::string_view::npos;
}

/// Whether the expression is a regular expression with no position that anyone could read later.
bool is_stateless_regex(const Node& expression) {
  const Binding* binding = expression.binding;
  const Node* value =
      binding != nullptr && binding->origin == Binding::Origin::constant ? binding->initial : &expression;
  if (value == nullptr || value->kind != Kind::regex) return false;
  return value == &expression || !has_stateful_flag(*value);
}

/// Whether the expression's object is made within `extent`.
bool is_fresh(const Node& expression, Extent extent) {
  if (expression.held != nullptr) return false;
  if (const Binding* binding = expression.binding) {
    return binding->origin == Binding::Origin::constant && extent.owns(*binding) &&
           binding->initial != nullptr && binding->initial->binding == nullptr &&
           is_fresh(*binding->initial, extent);
  }
  if (expression.kind == Kind::new_) {
    const Node& type = *expression.children.front();
    return type.is_global("Map") || type.is_global("Set") || type.is_global("Date");
  }
  return expression.is({Kind::array, Kind::object}) ||
         among(method_name(expression),
               "filter map flatMap flat slice concat split entries keys values from");
}

/// A call such as `list[name]()` or `method.call(list)`, which could be of any method.
bool calls_any_method(const Node& node) {
  if (!node.is_access() || node.field != Field::function) return false;
  const std::string_view name = member_name(node);
  return name.empty() || name.find('\\') != std::string_view::npos || among(name, "call apply bind");
}

/// Whether the node is a function that could end up in an object: one that is not just declared, called or
/// given to the language as a callback.
bool escapes(const Node& node) {
  if (node.parent == nullptr || function_of(node) == nullptr) return false;
  const Node& user = *node.parent;
  if (node.kind == Kind::function_declaration || node.field == Field::name || node.field == Field::function)
    return false;
  if (user.kind == Kind::declarator) return function_of(*user.children.front()) == nullptr;
  if (user.kind != Kind::arguments) return true;
  return !among(method_name(*user.parent),
                &node == user.children.front() ? kTakeCallbackFirst : kTakeCallbackLater);
}

}  // namespace

const Node* changed_expression(const Node& node) {
  if (node.is_access() && is_written(node)) return node.child(Field::object);
  const std::string_view method = method_name(node);
  if (method.empty()) return nullptr;
  if (receiver(node).is_global("Object")) {
    return among(method, kObjectMutators) && !arguments(node).empty() ? arguments(node).front() : nullptr;
  }
  const bool changes =
      among(method, kMutators) || (among(method, "test exec") && !is_stateless_regex(receiver(node)));
  return changes ? &receiver(node) : nullptr;
}

bool may_write(const Node& node, Extent extent) {
  if (const Node* changed = changed_expression(node)) return !is_fresh(*changed, extent);
  if (among(method_name(node), "match matchAll replace replaceAll search")) {
    // These reset the position of a regular expression.
    return !arguments(node).empty() && !arguments(node).front()->is({Kind::string, Kind::template_}) &&
           !is_stateless_regex(*arguments(node).front());
  }
  // A method of the plan's own need not do what its name suggests.
  if (node.is_function()) return node.kind == Kind::method || node.parent->kind == Kind::pair;
  const bool is_kept = node.is_access() && node.field != Field::function;
  return calls_any_method(node) ||
         (is_kept && (among(member_name(node), kMutators) || among(member_name(node), kObjectMutators)));
}

bool may_remove(const Node& node) {
  return calls_any_method(node) || among(member_name(node), "delete clear");
}

bool may_add(const Node& node) { return calls_any_method(node) || among(member_name(node), "add set"); }

bool makes_stateful_regex(const Node& node) {
  if (node.is_global("RegExp")) return true;
  return node.kind == Kind::regex && has_stateful_flag(node) &&
         !(node.parent->kind == Kind::arguments &&
           among(method_name(*node.parent->parent), "match matchAll replace replaceAll split"));
}

void mark_for_each(Syntax& syntax) {
  std::size_t names = 0;
  std::vector<Node*> calls;
  for (Node& node : syntax.nodes()) {
    if (method_name(node) == "forEach") calls.push_back(&node);
    if (node.children.empty() && node.text.find("forEach") != std::string_view::npos) ++names;
    if (escapes(node)) return;
  }
  for (Node* call : calls) call->drops_results = names == calls.size();
}

bool is_text(const Node& expression) {
  if (expression.kind != Kind::binary) return expression.is({Kind::string, Kind::template_});
  return expression.op == "+" &&
         (is_text(*expression.children.back()) || is_text(*expression.children.front()));
}

Node* extended_by(const Node& assignment) {
  if (assignment.kind != Kind::assignment || assignment.children.front()->binding == nullptr) return nullptr;
  const auto joins = [](const Node& node) {
    if (node.kind == Kind::template_) return node.text.starts_with("`${");
    return node.kind == Kind::binary && node.op == "+";
  };
  Node* head = assignment.children.back();
  if (!joins(*head)) return nullptr;
  while (joins(*head)) head = head->children.front();
  return head->binding == assignment.children.front()->binding ? head : nullptr;
}

bool is_primitive(const Node& expression) {
  switch (expression.kind) {
    case Kind::binary:
      return !expression.is_logical() ||
             (is_primitive(*expression.children.front()) && is_primitive(*expression.children.back()));
    case Kind::compound_assignment:
      return !among(expression.op, "&&= ||= ?\?=");
    case Kind::ternary:
      return is_primitive(*expression.child(Field::consequence)) &&
             is_primitive(*expression.child(Field::alternative));
    case Kind::call:
      return among(method_name(expression), kPrimitiveMethods) || calls_method_of(expression, "Math") ||
             expression.children.front()->is_global("String") ||
             expression.children.front()->is_global("Number");
    default:
      return expression.is(
          {Kind::number, Kind::string, Kind::constant, Kind::template_, Kind::unary, Kind::update});
  }
}

}  // namespace coatcheck::plan
