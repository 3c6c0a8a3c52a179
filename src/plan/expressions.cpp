#include <algorithm>
#include <functional>

#include "plan/emitter.hpp"
#include "plan/reach.hpp"
#include "plan/refusal.hpp"
#include "plan/writes.hpp"

namespace coatcheck::plan {
namespace {

constexpr std::size_t kLongestTwice = 400;
constexpr const char* kFunctionInData =
    "An object or an array cannot hold a method, or a function that is async or calls run() or extract(). "
    "Declare it as a helper, and choose with if/else.";

/// The innermost `?.` of a chain that decides whether the guest's part of the chain is reached.
Node* deciding_link(Node& top) {
  Node* deciding = nullptr;
  bool guest_above = false;
  for (Node* link = &top; (link->is_access() || link->kind == Kind::call) && link->held == nullptr;) {
    Node* base = link->children.front();
    guest_above = guest_above || link->children.back()->guest ||
                  (link->kind == Kind::call && base->binding && base->guest);
    if (link->optional && guest_above) deciding = link;
    if (base->parenthesized) break;
    link = base;
  }
  return deciding;
}

bool has_guest_branch(const Node& node) {
  return (node.kind == Kind::ternary || node.is_logical()) &&
         std::any_of(node.children.begin() + 1, node.children.end(), std::mem_fn(&Node::guest));
}

bool is_literal(const Node& node) {
  return node.is({Kind::string, Kind::constant}) ||
         (node.kind == Kind::number && !node.text.ends_with('n')) || node.is_global("undefined");
}

bool is_empty_collection(const Node& creation) {
  const Node& type = *creation.children.front();
  return (type.is_global("Map") || type.is_global("Set")) && arguments(creation).empty();
}

bool is_sum(const Node& node) { return node.kind == Kind::binary && node.op == "+" && node.held == nullptr; }

/// The stretches of a template around its expressions, or none unless each is written as `${expression}`.
std::vector<std::string_view> stretches_of(const Node& node) {
  if (node.kind != Kind::template_ || node.held != nullptr || node.children.empty()) return {};
  std::vector<std::string_view> stretches;
  std::string_view rest = node.text.substr(1, node.text.size() - 2);
  for (const Node* child : node.children) {
    const std::string_view before = rest.substr(0, child->text.data() - rest.data());
    rest.remove_prefix(before.size() + child->text.size());
    // Only a comment could put a second brace between the real one and the expression.
    if (!before.ends_with("${") || before.find("${") != before.size() - 2 || !rest.starts_with('}'))
      return {};
    stretches.push_back(before.substr(0, before.size() - 2));
    rest.remove_prefix(1);
  }
  stretches.push_back(rest);
  return stretches;
}

/// Whether evaluating the node can change no value and no variable.
bool is_inert(const Node& node) {
  if (node.is({Kind::call, Kind::new_, Kind::assignment, Kind::compound_assignment, Kind::update}) ||
      node.op == "delete") {
    return false;
  }
  return std::ranges::all_of(node.children, [](const Node* child) { return is_inert(*child); });
}

/// What an expression evaluates before it does its own work, in order. A method stays with its object.
std::vector<Node*> operands_of(const Node& node) {
  std::vector<Node*> operands;
  for (Node* child : node.children) {
    const bool reference = child->is_access() && (child->field == Field::function || node.op == "delete");
    if (reference || child->field == Field::arguments) {
      operands.insert(operands.end(), child->children.begin(), child->children.end());
    } else {
      operands.push_back(child);
    }
  }
  return operands;
}

/// Whether an expression is certain to give a pure function, always the same one.
bool is_fixed_function(const Node& node) {
  const bool fixed = node.binding != nullptr && (node.binding->origin == Binding::Origin::constant ||
                                                 node.binding->origin == Binding::Origin::function);
  return !node.guest && (node.is_function() || (fixed && function_of(node) != nullptr));
}

/// Whether an access is a chain of `get` commands.
bool is_get(const Node& node) {
  const Node* link = &node;
  for (; link->is_access() && link->held == nullptr; link = link->child(Field::object)) {
    if (link->optional || member_name(*link) == "constructor") return false;
  }
  if (link->held != nullptr || link->binding != nullptr) return true;
  const bool asks = link->kind == Kind::call && link->children.front()->kind == Kind::identifier;
  return link->guest && (asks || link->kind == Kind::await);
}

}  // namespace

std::string Emitter::expression(Node& node, Use use) {
  if (node.held != nullptr) return name(*node.held) + ".value";
  const std::string code = plain_expression(node, use);
  const bool makes_promises = node.handled && node.guest && node.kind == Kind::call;
  return makes_promises ? concat("(yield*$.handled(function*(){return ", code, "}))") : code;
}

std::string Emitter::plain_expression(Node& node, Use use) {
  if (is_literal(node)) return concat("(", node.text, ")");
  if (node.binding != nullptr) return concat("$.read(", at(node), ",", name(*node.binding), ")");
  if (Node* link = node.guest ? deciding_link(node) : nullptr) return guarded_chain(node, *link, use);
  if (has_guest_branch(node)) return choice(node, use);
  if (node.kind == Kind::ternary && is_fixed_function(*node.children[1]) &&
      is_fixed_function(*node.children[2])) {
    // Each computation that uses the function makes the choice again, from the condition's value as of now.
    const std::string setup = hold(*node.children.front());
    return concat("(", setup, "new $.Closure(", unit(UnitWriter(aliases_, {&node, &node}).code(node)), "))");
  }
  if (!node.guest && (node.kind == Kind::ternary || node.is_logical())) return pure_choice(node, use);
  switch (node.kind) {
    case Kind::function:
    case Kind::arrow:
      return function(node);
    case Kind::await:
      return concat("$.awaited(", expression(*node.children.front()), ")");
    case Kind::yield:
      return yield(node);
    case Kind::new_:
      if (!is_empty_collection(node)) break;
      return concat("$.collection(", quote(node.children.front()->text), ")");
    case Kind::sequence: {
      std::string code;
      for (Node* part : node.children) {
        code += concat(code.empty() ? "(" : ",",
                       expression(*part, part == node.children.back() ? use : Use::dropped));
      }
      return code + ")";
    }
    case Kind::array:
    case Kind::object:
      return literal(node);
    case Kind::member:
    case Kind::subscript:
      if (!is_get(node)) break;
      return op("get", node, concat(expression(*node.child(Field::object)), ",", key(node)));
    case Kind::assignment: {
      Node& target = *node.child(Field::left);
      Node& value = *node.child(Field::right);
      if (Node* head = extended_by(node)) return bind(target, extension(*head, value), false);
      const bool unpacks = target.kind == Kind::array_pattern && use == Use::dropped;
      return bind(target, unpacks ? pattern_source(value) : expression(value), false);
    }
    case Kind::compound_assignment:
    case Kind::update:
      return modification(node, use);
    case Kind::call:
      if (std::string code = call(node, use); !code.empty()) return code;
      break;
    default:
      break;
  }
  return compute(node, use);
}

/// Code that gives a real boolean.
std::string Emitter::condition(Node& node) {
  if (node.held == nullptr && node.kind == Kind::unary && node.op == "!") {
    return concat("!", condition(*node.children.front()));
  }
  if (node.kind == Kind::binary && node.op != "??" && has_guest_branch(node)) {
    const std::string left = condition(*node.children.front());
    return concat("(", left, node.op, condition(*node.children.back()), ")");
  }
  const bool measures = !node.guest && member_name(node) == "length";
  if (node.held == nullptr && (measures || (node.kind == Kind::binary && !has_guest_branch(node)))) {
    return compute(node, Use::dropped, "decide");
  }
  return op("test", node, concat(expression(node), ",'truthy'"));
}

std::string Emitter::compute(Node& node, Use use, std::string_view function) {
  const std::string setup = prepare_operands(node);
  UnitWriter writer(aliases_, {&node, &node});
  if (is_sum(node)) {
    write_sum(writer, node);
  } else if (const std::vector<std::string_view> stretches = stretches_of(node); !stretches.empty()) {
    write_template(writer, node, stretches);
  } else {
    writer.code(node);
  }
  if (use == Use::dropped || is_primitive(node)) {
    writer.keeps_nothing();
  } else {
    writer.gives(node);
  }
  return concat("(", setup, op(function, node, unit(writer)), ")");
}

/// Literals become inputs, so that the core can tell a sum by its code.
void Emitter::write_sum(UnitWriter& writer, const Node& node) {
  if (!is_sum(node)) return write_operand(writer, node);
  write_sum(writer, *node.children.front());
  write_operand(writer.text("+"), *node.children.back());
}

/// The same for a template's own text.
void Emitter::write_template(UnitWriter& writer, const Node& node,
                             std::span<const std::string_view> stretches) {
  writer.text("`");
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    if (!stretches[i].empty()) {
      const std::string& literal = literals_.emplace_back(concat("`", stretches[i], "`"));
      writer.text("${").value(scopes_.add(literal, Binding::Origin::literal, nullptr)).text("}");
    }
    if (i < node.children.size()) writer.text("${").code(*node.children[i]).text("}");
  }
  writer.text("`");
}

void Emitter::write_operand(UnitWriter& writer, const Node& node) {
  if (is_literal(node)) {
    writer.value(scopes_.add(node.text, Binding::Origin::literal, nullptr));
  } else {
    writer.text("(").code(node).text(")");
  }
}

/// Code, ending in a comma, after which a computation can hold the expression.
std::string Emitter::prepare(Node& node) {
  if (!node.guest || node.held != nullptr) return "";
  if (function_of(node) != nullptr) {
    refuse(node,
           "A function that is async or calls run() or extract() cannot be passed here. Use a for…of loop.");
  }
  const bool is_step = node.is({Kind::await, Kind::yield, Kind::sequence, Kind::array, Kind::object,
                                Kind::assignment, Kind::compound_assignment, Kind::update}) ||
                       has_guest_branch(node) || deciding_link(node) != nullptr || is_guest_call(node);
  return is_step ? hold(node) : prepare_operands(node);
}

std::string Emitter::prepare_operands(Node& node) {
  if (!node.guest) return "";
  std::vector<Node*> operands = operands_of(node);
  while (!operands.empty() && !operands.back()->guest) operands.pop_back();
  std::string code;
  for (Node* operand : operands)
    code += operand == operands.back() ? prepare(*operand) : hold_operand(*operand);
  return code;
}

/// Evaluates an operand that comes before one that reaches a tool.
std::string Emitter::hold_operand(Node& node) {
  const Node& root = access_root(node);
  const bool builtin = root.kind == Kind::identifier && root.binding == nullptr && root.held == nullptr;
  if (!node.guest && (is_literal(node) || builtin || node.is({Kind::property, Kind::arrow, Kind::function})))
    return "";
  if (node.field == Field::function && node.binding != nullptr) return "";
  Node& operand = node.kind == Kind::spread ? *node.children.front() : node;
  const bool converts = node.parent->kind == Kind::template_ && node.parent->field != Field::arguments;
  if (node.kind == Kind::spread || converts) {
    const std::string setup = prepare(operand);
    UnitWriter writer(aliases_, {&operand, &operand});
    if (converts) {
      writer.text("`${").code(operand).text("}`").keeps_nothing();
    } else {
      writer.items(operand);
    }
    const std::string value = op("compute", node, unit(writer));
    return setup + keep(operand.held, value);
  }
  std::string code = hold(node);
  if (node.field == Field::object && node.parent->field == Field::function && !node.parent->optional) {
    code += op("requireObject", node, concat(expression(node), ",", fixed_key(*node.parent))) + ",";
  }
  return code;
}

std::string Emitter::known_condition(const Node& node) {
  if (node.guest || node.exits || node.text.size() > kLongestTwice) return "";
  const Node& first = *node.children.front();
  UnitWriter writer(aliases_, {&first, &first});
  if (!writer.code(first).foldable()) return "";
  return concat(first.binding != nullptr || first.is_access() ? "$.known(" : "$.fold(", unit(writer), ")");
}

/// With a condition that the guest knows, only the chosen branch lends its label. Otherwise it is a
/// computation.
std::string Emitter::pure_choice(Node& node, Use use) {
  std::string whole = compute(node, use);
  const std::string known = known_condition(node);
  if (known.empty()) return whole;
  Binding* first = nullptr;
  const std::string setup = keep(first, known);
  const std::string value = name(*first) + ".value";
  try {
    const std::string second = expression(*node.children[1], use);
    const std::string chosen = node.kind == Kind::ternary
                                   ? concat(value, "?", second, ":", expression(*node.children[2], use))
                                   : concat(value, node.op, second);
    return concat("(", setup, value, "===$.UNSET?", whole, ":", chosen, ")");
  } catch (const Refusal&) {
    return whole;  // A computation can hold more than the guest can.
  }
}

std::string Emitter::guarded_chain(Node& node, Node& link, Use use) {
  Node& base = *link.children.front();
  if (link.kind == Kind::call && base.is_access()) {
    refuse(link, "`?.()` on a method cannot decide a call of run() or extract(). Use an if statement.");
  }
  const std::string setup = hold(base);
  link.optional = false;
  return concat("(", setup, op("test", link, concat(expression(base), ",'nullish'")),
                "?undefined:", plain_expression(node, use), ")");
}

/// A conditional or logical expression that decides whether a call is reached.
std::string Emitter::choice(Node& node, Use use) {
  Node& first = *node.children.front();
  if (node.kind == Kind::ternary) {
    return concat("(", condition(first), "?", expression(*node.child(Field::consequence), use), ":",
                  expression(*node.child(Field::alternative), use), ")");
  }
  const std::string setup = hold(first);
  const std::string test =
      op("test", first, concat(expression(first), node.op == "??" ? ",'nullish'" : ",'truthy'"));
  return concat("(", setup, node.op == "||" ? "!" : "", test, "?", expression(*node.children.back(), use),
                ":", expression(first), ")");
}

/// The key of an access, a pair or a shorthand.
std::string Emitter::key(Node& node) {
  std::string fixed = fixed_key(node);
  return fixed.empty() ? expression(*node.child(node.kind == Kind::subscript ? Field::index : Field::key))
                       : fixed;
}

/// An array or object literal, or the arguments of a call as an array.
std::string Emitter::literal(Node& node) {
  const bool is_object = node.kind == Kind::object;
  const char* open = is_object ? "'{'" : "'['";
  auto inert_from = node.children.end();
  while (inert_from != node.children.begin() && is_inert(**(inert_from - 1))) --inert_from;

  // With no spread and no computed key, the engine's own literal makes the container's parts.
  const bool plain = std::ranges::all_of(node.children, [&](const Node* item) {
    if (!is_object || !(item->kind == Kind::pair || item->shorthand))
      return !is_object && item->kind != Kind::spread;
    const std::string fixed = fixed_key(*item);
    return !fixed.empty() && fixed != quote("__proto__");
  });
  std::string items;
  for (auto each = node.children.begin(); each != node.children.end(); ++each) {
    Node& item = **each;
    Node& value = item.is({Kind::pair, Kind::spread}) ? *item.children.back() : item;
    if (item.kind == Kind::hole) refuse(item, "An array cannot have a gap. Write undefined there.");
    if (node.kind != Kind::arguments &&
        (value.kind == Kind::method || (value.guest && function_of(value) != nullptr)))
      refuse(value, kFunctionInData);
    if (item.kind == Kind::default_pattern)
      refuse(item, "Write `key: value` in an object, not `key = value`.");
    if (item.kind == Kind::spread) {
      const char* early = each + 1 < inert_from ? ",true" : ",false";
      items += "..." +
               op("spread", item, concat(is_object ? expression(value) : iterable(value), ",", open, early));
    } else {
      const std::string before = is_object ? key(item) + (plain ? ":" : ",") : "";
      items += concat(plain ? "" : "[", before, expression(value), plain ? "" : "]");
    }
    items += ",";
  }
  if (!plain) return op("literal", node, concat(open, ",[", items, "]"));
  return concat(is_object ? "$.container({" : "$.container([", items, is_object ? "})" : "])");
}

}  // namespace coatcheck::plan
