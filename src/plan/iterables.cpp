#include <algorithm>

#include "plan/emitter.hpp"
#include "plan/reach.hpp"
#include "plan/writes.hpp"

namespace coatcheck::plan {
namespace {

constexpr std::string_view kViews = "entries keys values";
constexpr std::string_view kIteratorMethods = "entries keys values matchAll take drop encode";

/// Whether the expression is a call that gives an iterator or a typed array, as far as syntax tells.
bool makes_iterator(const Node& node) {
  if (node.kind == Kind::new_) return node.children.front()->text.ends_with("Array");
  if (node.kind != Kind::call || calls_method_of(node, "Object")) return false;
  if (const Node* helper = function_of(*node.children.front())) {
    return helper->generator || std::ranges::any_of(results(*helper), [](const Node* result) {
             return among(method_name(*result), kIteratorMethods);
           });
  }
  const std::string_view method = method_name(node);
  return among(method, kIteratorMethods) ||
         (among(method, "map filter flatMap") && makes_iterator(receiver(node)));
}

/// Refuses an iterator that runs the plan's code as it goes, where only some of its items may be taken.
void check_not_lazy(const Node& node) {
  if (!makes_iterator(node) || node.kind == Kind::new_) return;
  if (among(method_name(node), kViews) || among(method_name(node), "matchAll encode")) return;
  refuse(node, "This iterator cannot be read bit by bit. Spread it into an array first: [...iterator].");
}

/// Whether a variable is used once, outside any loop or function, by code that takes its items.
bool is_only_iterated(const Binding& variable, const Node& declaration) {
  if (variable.references.size() != 2) return false;
  const Node& use = *variable.references.back();
  const Node& parent = *use.parent;
  const bool in_head = parent.kind == Kind::for_each && parent.op == "of" && use.field == Field::right;
  const bool iterated = in_head || (parent.kind == Kind::spread && parent.parent->kind != Kind::object) ||
                        (parent.kind == Kind::arguments && calls_method_of(*parent.parent, "Array") &&
                         method_name(*parent.parent) == "from" && parent.children.front() == &use);
  for (const Node* around = in_head ? parent.parent : &parent; !around->contains(declaration);
       around = around->parent) {
    if (around->is_function() || around->is({Kind::for_, Kind::for_each, Kind::while_, Kind::do_}))
      return false;
  }
  return iterated;
}

}  // namespace

std::string Emitter::iterable(Node& node) {
  if (const Node* generator = called_generator(node); generator != nullptr && generator->guest) {
    return concat("$.container(", op("items", node, loop_source(node)), ")");
  }
  if (!makes_iterator(node) || is_guest_call(node)) return expression(node);
  const std::string setup = prepare(node);
  UnitWriter writer(aliases_, {&node, &node});
  writer.items(node).gives(node);
  return concat("(", setup, op("compute", node, unit(writer)), ")");
}

std::string Emitter::pattern_source(Node& node) {
  check_not_lazy(node);
  return iterable(node);
}

std::string Emitter::loop_source(Node& node) {
  const std::string_view method = method_name(node);
  if (among(method, kViews) && arguments(node).empty() && !calls_method_of(node, "Object")) {
    return concat(expression(receiver(node)), ",", quote(method));
  }
  const Node* generator = called_generator(node);
  if (generator == nullptr || !generator->child(Field::body)->guest) return pattern_source(node);
  const Node& consumer = node.parent->kind == Kind::yield ? enclosing_function(node) : *node.parent;
  if (generator->async && !consumer.async) refuse(node, "Go through an async generator with `for await`.");
  return concat("$.generate(", at(node), ",", expression(*node.children.front()), ",", argument_list(node),
                ")");
}

std::string Emitter::initial_value(Node& declarator) {
  const Node& target = *declarator.child(Field::name);
  Node* value = declarator.child(Field::value);
  if (value == nullptr) return "undefined";
  if (target.kind == Kind::array_pattern) return pattern_source(*value);
  if (is_text(*value) && declarator.parent->op != "const") return concat("$.text(", expression(*value), ")");
  // Nothing can change what `matchAll` is going to find.
  const bool as_array = method_name(*value) == "matchAll" && target.binding != nullptr &&
                        is_only_iterated(*target.binding, declarator);
  return as_array ? iterable(*value) : expression(*value);
}

/// Only loops drive a generator here, so `yield` gives undefined, and a loop that ends early just drops it.
std::string Emitter::yield(Node& node) {
  for (const Node* around = &node; !around->is_function(); around = around->parent) {
    if (around->kind == Kind::try_)
      refuse(node, "`yield` cannot stand in a `try` here. Move it after the `try`.");
  }
  if (node.children.empty()) return "void(yield[undefined])";
  Node& operand = *node.children.front();
  if (!node.generator) {
    const std::string item = expression(operand);
    return concat("void(yield[", enclosing_function(node).async ? concat("$.awaited(", item, ")") : item,
                  "])");
  }
  if (node.parent->kind != Kind::expression_statement)
    refuse(node, "Write `yield*` as a statement of its own.");
  return concat("(yield*function*(cursor){while(yield*cursor.next())yield[cursor.value]}(",
                op("iterate", node, loop_source(operand)), "))");
}

}  // namespace coatcheck::plan
