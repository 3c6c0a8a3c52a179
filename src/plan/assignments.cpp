#include <algorithm>

#include "plan/emitter.hpp"
#include "plan/refusal.hpp"
#include "plan/writes.hpp"

namespace coatcheck::plan {
namespace {

[[noreturn]] void refuse_target(const Node& target) {
  throw Refusal("PLAN_SYNTAX", target.line, "Only a variable or a member can be assigned to.");
}

}  // namespace

std::string Emitter::bind(Node& target, const std::string& value, bool initializes) {
  if (target.binding != nullptr) {
    const std::string cell = name(*target.binding);
    return initializes ? concat("$.initialize(", cell, ",", value, ")")
                       : concat("$.assign(", at(target), ",", cell, ",", value, ")");
  }
  if (target.is_access()) {
    return op("set", target, concat(expression(*target.child(Field::object)), ",", key(target), ",", value));
  }
  if (target.kind == Kind::default_pattern) return bind_default(target, value, initializes);
  if (target.kind == Kind::object_pattern) return bind_object(target, value, initializes);
  if (target.kind != Kind::array_pattern) refuse_target(target);

  const bool rest = !target.children.empty() && target.children.back()->kind == Kind::rest_pattern;
  const std::string size = std::to_string(target.children.size() - (rest ? 1 : 0));
  Binding* source = nullptr;
  const std::string setup = keep(source, value);
  const std::string items =
      op("unpack", target, concat(name(*source), ".value,", size, rest ? ",true" : ",false"));
  return concat("(", setup, bind_items(target.children, items, initializes), ",", name(*source), ".value)");
}

/// Gives each target its element of `items`, a real array. That of a rest element is already an array.
std::string Emitter::bind_items(std::span<Node* const> targets, const std::string& items, bool initializes) {
  Binding* list = nullptr;
  std::string code = "(" + keep(list, items);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (targets[i]->kind == Kind::hole) continue;
    Node& target = targets[i]->kind == Kind::rest_pattern ? *targets[i]->children.front() : *targets[i];
    code += bind(target, concat(name(*list), ".value[", std::to_string(i), "]"), initializes) + ",";
  }
  return code + "0)";
}

std::string Emitter::bind_default(Node& pattern, const std::string& value, bool initializes) {
  Node& fallback = *pattern.child(Field::right);
  Binding* given = nullptr;
  const std::string setup = keep(given, value);
  const std::string current = name(*given) + ".value";
  std::string unknown;
  if (!fallback.guest && !fallback.is_function()) {
    // No call depends on whether a ticket is undefined, so the guest does not ask.
    UnitWriter writer(aliases_, {&fallback, &fallback});
    writer.value(*given)
        .text("===undefined?(")
        .code(fallback)
        .text("):")
        .value(*given)
        .gives(*given)
        .gives(fallback);
    unknown = concat("!$.isKnown(", current, ")?", op("compute", pattern, unit(writer)), ":");
  }
  const std::string chosen = concat("(", setup, unknown, op("test", pattern, current + ",'undefined'"), "?",
                                    expression(fallback), ":", current, ")");
  return bind(*pattern.child(Field::left), chosen, initializes);
}

std::string Emitter::bind_object(Node& pattern, const std::string& value, bool initializes) {
  Binding* source = nullptr;
  std::string code = "(" + keep(source, value);
  const std::string object = name(*source) + ".value";
  std::vector<std::string> taken;
  for (Node* item : pattern.children) {
    if (item->kind == Kind::rest_pattern) {
      if (taken.empty()) code += op("requireObject", pattern, object) + ",";
      const std::string rest = op("restOfObject", *item, concat(object, ",", list_of(taken)));
      code += bind(*item->children.front(), rest, initializes) + ",";
      continue;
    }
    Node& keyed = item->kind == Kind::default_pattern ? *item->child(Field::left) : *item;
    if (!keyed.shorthand && keyed.kind != Kind::pair_pattern) refuse_target(keyed);
    if (fixed_key(keyed).empty()) code += hold(*keyed.child(Field::key));
    taken.push_back(key(keyed));
    Node& target = item->kind == Kind::pair_pattern ? *item->child(Field::value) : *item;
    code += bind(target, op("destructure", *item, concat(object, ",", taken.back())), initializes) + ",";
  }
  if (pattern.children.empty()) code += op("requireObject", pattern, object) + ",";
  return concat(code, object, ")");
}

/// The value of `whole`, which starts with the variable `head`. A string there does not go through the
/// computation.
std::string Emitter::extension(Node& head, Node& whole) {
  const std::string setup = hold(head);
  const std::string value = compute(whole, Use::kept, "extend");
  head.held = nullptr;
  return concat("(", setup, is_text(whole) ? concat("$.text(", value, ")") : value, ")");
}

/// `a += b`, `a ||= b` or `a++`: reads the target, computes, and assigns.
std::string Emitter::modification(Node& node, Use use) {
  Node& target = *node.children.front();
  if (target.binding == nullptr && !target.is_access()) refuse_target(target);
  const bool logical = among(node.op, "&&= ||= ?\?=");
  if (logical && !node.child(Field::right)->guest) return compute(node, use);

  std::string code = "(";
  if (target.is_access()) code += hold(*target.child(Field::object));
  if (target.is_access() && fixed_key(target).empty()) code += hold(*target.child(Field::index));
  Binding* old = nullptr;
  code += keep(old, expression(target));
  const std::string current = name(*old) + ".value";

  if (node.kind == Kind::update) {
    const auto apply = [&](std::string_view before, std::string_view after) {
      UnitWriter writer(aliases_, {&node, &node});
      return op("compute", node, unit(writer.text(before).value(*old).text(after).keeps_nothing()));
    };
    // These also fit a BigInt, and turn text into a number.
    code += bind(target, apply(concat(node.op, "["), "][0]"), false);
    const bool postfix = node.text.ends_with(node.op);
    code += concat(postfix && use == Use::kept ? "," + apply("[", "][0]++") : "", ")");
    if (target.binding == nullptr) return code;
    // A loop's counter needs no unit.
    const std::string counter = name(*target.binding) + ".value";
    return concat("(typeof ", counter, "=='number'?",
                  postfix ? concat(counter, node.op) : concat(node.op, counter), ":", code, ")");
  }
  Node& right = *node.child(Field::right);
  if (logical) {
    const std::string test = op("test", node, current + (node.op == "?\?=" ? ",'nullish'" : ",'truthy'"));
    return concat(code, node.op == "||=" ? "!" : "", test, "?", bind(target, expression(right), false), ":",
                  current, ")");
  }
  code += prepare(right);
  UnitWriter writer(aliases_, {&right, &right});
  writer.value(*old).text(node.op.substr(0, node.op.size() - 1)).keeps_nothing();
  write_operand(writer, right);
  const std::string value = op(node.op == "+=" ? "extend" : "compute", node, unit(writer));
  return concat(
      code, bind(target, node.op == "+=" && is_text(right) ? concat("$.text(", value, ")") : value, false),
      ")");
}

}  // namespace coatcheck::plan
