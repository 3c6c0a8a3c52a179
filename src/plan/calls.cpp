#include <algorithm>

#include "plan/emitter.hpp"
#include "plan/reach.hpp"

namespace coatcheck::plan {
namespace {

constexpr std::string_view kCallbackMethods =
    "map forEach filter find findIndex findLast findLastIndex some every flatMap reduce reduceRight";

bool has_spread(const Node& call) {
  return std::ranges::any_of(arguments(call),
                             [](const Node* argument) { return argument->kind == Kind::spread; });
}

bool passes_guest_function(const Node& call, std::size_t place) {
  return arguments(call).size() > place && gives_guest_function(*arguments(call)[place]);
}

/// Whether a call's receiver is a variable or a part of one, with no `?.` on the way.
bool has_named_receiver(const Node& call) {
  const Node* link = &call;
  for (; link == &call || (link->is_access() && link->held == nullptr); link = link->children.front()) {
    if (link->optional) return false;
  }
  return link->held != nullptr || link->binding != nullptr;
}

}  // namespace

/// Whether the guest makes the call itself.
bool Emitter::is_guest_call(const Node& call) {
  if (call.kind != Kind::call || call.child(Field::arguments)->kind != Kind::arguments) return false;
  const Node& callee = *call.child(Field::function);
  if (!callee.is_access()) return callee.guest;
  const std::string_view method = method_name(call);
  if (calls_method_of(call, "Promise") || among(method, "then catch finally")) return true;
  if (calls_method_of(call, "Array")) return method == "from" && passes_guest_function(call, 1);
  return among(method, kCallbackMethods) && passes_guest_function(call, 0);
}

std::string Emitter::call(Node& node, Use use) {
  if (is_guest_call(node)) return guest_call(node);
  Node& callee = *node.child(Field::function);
  if (node.child(Field::arguments)->kind != Kind::arguments) return "";
  const std::vector<Node*>& list = arguments(node);
  const Node* helper = function_of(callee);
  if (helper != nullptr && !helper->generator && is_factory(*helper) && !node.optional)
    return guest_call(node);

  // What follows would be right as a computation too, but this way labels stay finer.
  const std::string_view method = method_name(node);
  if (method.empty() || has_spread(node)) return "";
  if (calls_method_of(node, "console") && among(method, "log info warn error debug")) {
    std::string code = "(";
    for (Node* argument : list) code += expression(*argument, Use::dropped) + ",";
    return code + "undefined)";
  }
  if (calls_method_of(node, "Object") && among(method, "keys values entries") && list.size() == 1 &&
      (list.front()->binding != nullptr || list.front()->kind == Kind::object)) {
    return op("members", node, concat(expression(*list.front()), ",", quote(method)));
  }
  if (!has_named_receiver(node)) return "";
  Node& object = receiver(node);
  // No computation can return an item that holds a function.
  if (among(method, "find findLast") && object.binding != nullptr && is_table(object.binding->initial))
    return guest_call(node);
  if (among(method, "push unshift pop shift")) {
    const std::string setup = node.child(Field::arguments)->guest ? hold_operand(object) : "";
    return concat("(", setup,
                  op("edit", node,
                     concat(expression(object), ",", quote(method), ",", argument_list(node),
                            use == Use::dropped ? ",true" : ",false")),
                  ")");
  }
  return "";
}

std::string Emitter::guest_call(Node& node) {
  Node& callee = *node.child(Field::function);
  const std::vector<Node*>& list = arguments(node);
  if (callee.is_global("run")) {
    if (has_spread(node) || list.size() > 2)
      refuse(node, "run() takes a tool's name and one object of arguments.");
    const std::string tool = quote(quote(list[0]->text.substr(1, list[0]->text.size() - 2)));
    return op("run", node, concat(tool, ",", list.size() > 1 ? expression(*list[1]) : "$.record([])"));
  }
  if (callee.is_global("extract") || callee.is_global("delegate"))
    return op("consult", node, concat(quote(callee.text), ",", argument_list(node)));
  if (callee.is_global("put")) return argument_list(node) + "[0]";
  if (called_generator(node) != nullptr) {
    refuse(
        node,
        "A generator with calls must go straight into `for (const x of generator())` or [...generator()].");
  }
  if (!callee.is_access()) return op("call", node, concat(expression(callee), ",", argument_list(node)));

  const std::string method = quote(method_name(node));
  const bool takes_items = method_name(node).starts_with("all") && list.size() == 1 && !has_spread(node);
  if (calls_method_of(node, "Promise")) {
    return op("promise", node,
              concat(method, ",", takes_items ? concat("[", iterable(*list[0]), "]") : argument_list(node)));
  }
  if (calls_method_of(node, "Array")) {
    if (has_spread(node) || list.size() > 2) refuse(node, "Give Array.from() only a list and a function.");
    const std::string source = loop_source(*list[0]);
    return op("arrayFrom", node, concat("[", source, "],", expression(*list[1])));
  }
  const char* function = among(method_name(node), kCallbackMethods) ? "each" : "chain";
  return op(function, *callee.children.back(),
            concat(expression(receiver(node)), ",", method, ",", argument_list(node)));
}

/// A real array of the arguments' values.
std::string Emitter::argument_list(Node& call) {
  if (has_spread(call)) return op("items", call, literal(*call.child(Field::arguments)));
  std::vector<std::string> values;
  for (Node* argument : arguments(call)) values.push_back(expression(*argument));
  return list_of(values);
}

}  // namespace coatcheck::plan
