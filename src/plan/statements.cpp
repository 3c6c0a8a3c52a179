#include <algorithm>

#include "plan/emitter.hpp"
#include "plan/reach.hpp"
#include "plan/refusal.hpp"
#include "plan/writes.hpp"

namespace coatcheck::plan {
namespace {

using Form = UnitWriter::Form;

/// QuickJS takes quadratic time to compile a function, so statements with more code than this get their own.
constexpr std::size_t kLongestStretch = 8000;

/// The expression that a statement evaluates once, before all else.
Node* head_of(const Node& statement) {
  switch (statement.kind) {
    case Kind::if_:
      return statement.child(Field::condition);
    case Kind::switch_:
      return statement.child(Field::value);
    case Kind::for_each: {
      Node* source = statement.child(Field::right);
      return statement.async || called_generator(*source) != nullptr ? nullptr : source;
    }
    case Kind::labeled:
      return head_of(*statement.child(Field::body));
    default:
      return nullptr;
  }
}

/// Whether a computation can hold the statement once its head is evaluated.
bool is_pure_past_head(const Node& statement) {
  if (!statement.guest) return true;
  if (statement.kind == Kind::labeled) return is_pure_past_head(*statement.child(Field::body));
  const Node* head = head_of(statement);
  return head != nullptr && std::ranges::none_of(statement.children, [&](const Node* child) {
           return child != head && child->guest;
         });
}

bool is_compound(const Node& statement) {
  return statement.is({Kind::if_, Kind::switch_, Kind::for_, Kind::for_each, Kind::while_, Kind::do_,
                       Kind::try_, Kind::labeled});
}

bool declares(const Node* statement) {
  return statement->is({Kind::declaration, Kind::function_declaration});
}

/// Whether all that the statements from `first` on declare can be local to them.
bool keeps_declarations(const Node& first) {
  const Scope& scope = *first.parent->scope;
  const char* start = first.text.data();
  if (!scope.hoisted.empty() && scope.hoisted.back()->text.data() > start) return false;
  return std::ranges::all_of(scope.bindings, [&](const Binding* binding) {
    const auto is_later = [&](const Node* use) { return use->text.data() >= start; };
    const auto declared_later = [&](const Node* use) {
      const Node* around = use;
      while (is_written(*around) && around->parent->kind != Kind::declarator) around = around->parent;
      return is_later(use) && is_written(*around) && around->parent->parent->op != "var";
    };
    return std::ranges::all_of(binding->references, is_later) ||
           std::ranges::none_of(binding->references, declared_later);
  });
}

/// Where the last statements of a list start to be one computation, though they jump: no call follows, so
/// the guest need not learn which way they go. Returns the list's size if there is no such place.
std::size_t merge_point(std::span<Node* const> list, const Node* tail) {
  if (list.empty() || list.front()->parent->kind == Kind::case_) return list.size();
  const Node* exit = list.back()->is({Kind::return_, Kind::continue_}) ? list.back()->exit : tail;
  std::size_t point = list.size();
  for (std::size_t i = list.size(); i-- > 0;) {
    if (!is_pure_past_head(*list[i])) break;
    if (list[i]->exits && (exit == nullptr || list[i]->exit != exit)) break;
    if (list[i]->exits && is_compound(*list[i])) point = i;
    if (list[i]->guest) break;
  }
  if (point == list.size() || !keeps_declarations(*list[point])) return list.size();
  // The next attempt can use top-level variables, and the answer bears the context's label either way.
  const bool hides_variables = list.front()->parent->kind == Kind::program &&
                               list[point]->kind == Kind::if_ &&
                               std::ranges::any_of(list.subspan(point), declares);
  return hides_variables ? list.size() : point;
}

/// The guest would refuse this too, but only after the first round, and with vaguer advice.
void check_no_renewal(const Node& loop) {
  const Node& right = *loop.child(Field::right);
  const Binding* collection =
      (among(method_name(right), "entries keys values") ? receiver(right) : right).binding;
  if (collection == nullptr) return;
  const auto is_before = [&](const Node* use) { return use->text.data() < right.text.data(); };
  const std::vector<Node*>& uses = collection->references;
  bool removes = false;
  bool adds = false;
  for (auto use = std::ranges::partition_point(uses, is_before); use != uses.end() && loop.contains(**use);
       ++use) {
    removes = removes || ((*use)->field == Field::object && may_remove(*(*use)->parent));
    adds = adds || ((*use)->field == Field::object && may_add(*(*use)->parent));
    if (!removes || !adds) continue;
    refuse(**use, concat("A loop with calls cannot both add to and delete from what it goes through. Use an "
                         "array as a queue, or go through a copy: [...",
                         right.text, "]."));
  }
}

std::string label_of(const Node& node) {
  const Node* label = node.child(Field::label);
  return label != nullptr ? concat(" L", label->text) : "";
}

}  // namespace

std::string Emitter::statements(std::span<Node* const> list, const Node* tail) {
  const std::size_t point = merge_point(list, tail);
  std::string code;
  std::size_t stretch = 0;
  for (std::size_t i = 0; i < point; ++i) {
    code += statement(*list[i], i + 1 == list.size() ? tail : nullptr);
    if (!list[i]->exits && code.size() - stretch < kLongestStretch) continue;
    if (!list[i]->exits) code.insert(stretch, "yield*function*(){").append("}();\n");
    stretch = code.size();
  }
  return point == list.size() ? code : code + merged(list.subspan(point), list[point]->exit);
}

/// One computation for the statements. Each jump out of them is a `return` from `exit`, or its `continue`.
std::string Emitter::merged(std::span<Node* const> list, const Node* exit) {
  Node& first = *list.front();
  const std::string head = first.guest ? prepare(*head_of(first)) : "";
  const bool returns = exit != nullptr && (exit->parent == nullptr || exit->is_function());
  const bool continues = exit != nullptr && !returns;
  UnitWriter writer(aliases_, {&first, list.back()}, returns ? Form::body : Form::statements);
  if (!returns) writer.keeps_nothing();
  if (continues) {
    for (const Node* around = exit->parent; around->kind == Kind::labeled; around = around->parent) {
      writer.text(around->child(Field::label)->text).text(":");
    }
    writer.text("do{");
  }
  for (const Node* statement : list) writer.code(*statement).text("\n;");
  if (continues) writer.text("}while(false)");
  const std::string value = concat("(", head, op("compute", first, unit(writer)), ")");
  if (returns) return concat("return $.returned(", at(first), ",", value, ");\n");
  return concat(value, ";",
                continues && list.back()->kind == Kind::continue_ ? statement(*list.back(), nullptr) : "\n");
}

/// As `pure_choice`.
std::string Emitter::pure_if(Node& node) {
  Node* const alone[] = {&node};
  const std::string known = known_condition(node);
  std::string whole = concat("{", merged(alone, nullptr), "}");
  if (known.empty()) return whole;
  try {
    Node* alternative = node.child(Field::alternative);
    return concat("{const known=", known, ";if(known===$.UNSET)", whole, "else if(known){",
                  statement(*node.child(Field::consequence), nullptr), "}else{",
                  alternative != nullptr ? statement(*alternative, nullptr) : "", "}}");
  } catch (const Refusal&) {
    return whole;
  }
}

std::string Emitter::statement(Node& node, const Node* tail) {
  if (node.kind == Kind::if_ && !node.guest && !node.exits) return pure_if(node);
  Node* const alone[] = {&node};
  if (is_compound(node) && is_pure_past_head(node) &&
      (!node.exits || (tail != nullptr && node.exit == tail))) {
    return concat("{", merged(alone, node.exit), "}");
  }
  switch (node.kind) {
    case Kind::block: {
      const std::string entry = concat(cells(*node.scope), hoisted(*node.scope));
      return concat("{", entry, releasing(*node.scope, statements(node.children, tail)), "}\n");
    }
    case Kind::expression_statement:
      return concat("(", expression(*node.children.front(), Use::dropped), ");\n");
    case Kind::declaration:
      return concat("(", declaration(node), ");\n");
    case Kind::if_: {
      std::string code = concat("if(", condition(*node.child(Field::condition)), ")");
      code += concat("{", statement(*node.child(Field::consequence), tail), "}");
      Node* alternative = node.child(Field::alternative);
      return alternative != nullptr ? concat(code, "else ", statement(*alternative, tail)) : code;
    }
    case Kind::switch_:
      return switch_statement(node);
    case Kind::for_:
      return for_loop(node);
    case Kind::for_each:
      return for_each(node);
    case Kind::while_:
      return concat("while(", condition(*node.child(Field::condition)), ")", loop_body(node));
    case Kind::do_:
      return concat("do", loop_body(node), "while(", condition(*node.child(Field::condition)), ");\n");
    case Kind::try_:
      return concat("{", try_statement(node, tail), "}");
    case Kind::labeled:
      return concat(label_of(node), ":", statement(*node.child(Field::body), nullptr));
    case Kind::break_:
      return concat("break", label_of(node), ";\n");
    case Kind::continue_:
      return concat("continue", label_of(node), ";\n");
    case Kind::return_:
      return concat("return $.returned(", at(node), ",",
                    node.children.empty() ? "undefined" : expression(*node.children.front()), ");\n");
    case Kind::throw_:
      return concat("throw $.thrown(", at(node), ",", expression(*node.children.front()), ");\n");
    default:
      return ";";
  }
}

std::string Emitter::declaration(Node& node) {
  std::string code;
  for (Node* declarator : node.children) {
    if (declarator->child(Field::value) == nullptr && node.op == "var") continue;
    code += bind(*declarator->child(Field::name), initial_value(*declarator), true) + ",";
  }
  return code + "0";
}

std::string Emitter::loop_body(Node& loop) {
  return concat("{if($.step())yield;", statement(*loop.child(Field::body), &loop), "}\n");
}

std::string Emitter::for_loop(Node& node) {
  const auto clause = [&](Field field) -> Node* {
    Node* child = node.child(field);
    if (child != nullptr && child->kind == Kind::expression_statement) return child->children.front();
    return child == nullptr || child->kind == Kind::empty ? nullptr : child;
  };
  std::string start = cells(*node.scope);
  if (start.empty()) {
    start = "let ";
  } else {
    start.back() = ',';
  }
  Node* first = clause(Field::initializer);
  const bool declared = first != nullptr && first->kind == Kind::declaration;
  start += "started=(";
  if (first != nullptr) start += (declared ? declaration(*first) : expression(*first, Use::dropped)) + ",";
  // Each round has its own copy of the variables, which a closure made in it keeps.
  std::string next;
  for (const Binding* binding : node.scope->bindings) {
    const auto is_captured = [&](const Node* use) {
      return &enclosing_function(*use) != &enclosing_function(node);
    };
    if (std::ranges::any_of(binding->references, is_captured)) {
      next += concat(name(*binding), "={...", name(*binding), "},");
    }
  }
  start += next + "0)";
  next += clause(Field::increment) != nullptr ? expression(*clause(Field::increment), Use::dropped) : "0";
  const std::string test = clause(Field::condition) != nullptr ? condition(*clause(Field::condition)) : "";
  return concat("for(", start, ";", test, ";", next, ")", loop_body(node));
}

std::string Emitter::for_each(Node& node) {
  Node& right = *node.child(Field::right);
  check_no_renewal(node);
  const Node& body = *node.child(Field::body);
  // A generator may be dropped half way.
  const bool to_end = (!body.exits || body.exit == &node) && !enclosing_function(node).generator;
  const std::string source = node.op == "in"
                                 ? op("iterateKeys", right, expression(right))
                                 : op(to_end ? "iterateAll" : "iterate", right, loop_source(right));
  const std::string item = node.async ? "$.awaited(cursor.value)" : "cursor.value";
  const std::string entry =
      concat(cells(*node.scope), bind(*node.child(Field::left), item, !node.keyword.empty()));
  // The head sees the loop's variables too, before they are set.
  std::string start = cells(*node.scope);
  if (!start.empty()) start.back() = ',';
  return concat("for(", start.empty() ? "let " : start, "cursor=", source, ";yield*cursor.next();){", entry,
                ";\n", releasing(*node.scope, statement(*node.child(Field::body), &node)), "}\n");
}

std::string Emitter::switch_statement(Node& node) {
  Node& value = *node.child(Field::value);
  Node& body = *node.child(Field::body);
  std::string code = concat("{", hold(value), "0;");
  code += concat(cells(*body.scope), hoisted(*body.scope), "switch(true){");
  for (Node* branch : body.children) {
    std::span<Node* const> list = branch->children;
    if (Node* label = branch->child(Field::value)) {
      const std::string setup = prepare(*label);
      UnitWriter writer(aliases_, {label, label});
      writer.value(*value.held).text("===(").code(*label).text(")").keeps_nothing();
      code += concat("case(", setup, op("decide", *label, unit(writer)), "):");
      list = list.subspan(1);
    } else {
      code += "default:";
    }
    code += statements(list, nullptr);
  }
  return code + "}}\n";
}

std::string Emitter::try_statement(Node& node, const Node* tail) {
  const auto watched = [](const std::string& code) {
    return concat("try{try{$.enterTry();", code,
                  "}catch(error){$.caught(error);throw error}finally{$.leaveTry()}}");
  };
  std::string code = statement(*node.child(Field::body), tail);
  if (Node* handler = node.child(Field::handler)) {
    Node* parameter = handler->child(Field::parameter);
    const std::string entry =
        parameter != nullptr ? bind(*parameter, "$.caught(error)", true) : "$.caught(error)";
    code = concat(watched(code), "catch(error){", cells(*handler->scope), entry, ";",
                  statement(*handler->child(Field::body), tail), "}");
  }
  if (Node* finalizer = node.child(Field::finalizer)) {
    code = concat(watched(code), "finally{if($.alive())", statement(*finalizer, nullptr), "}");
  }
  return code;
}

}  // namespace coatcheck::plan
