#include "plan/ending.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "plan/reach.hpp"
#include "plan/writes.hpp"

namespace coatcheck::plan {
namespace {

/// Keeps each line as JSON, since the plan may change a value after it has printed it. guest/main.ts reads
/// them.
constexpr std::string_view kPrinter =
    "const $$printed = [], $$print = (...parts) => { if (parts.some(x => x !== undefined)) "
    "$$printed.push(JSON.stringify(parts, (_, x) => x instanceof Map || x instanceof Set ? [...x] : "
    "x instanceof Error || typeof x === 'bigint' ? String(x) : x)); };";

bool is_printer(const Node& node) {
  return node.is_access() && node.child(Field::object)->is_global("console") &&
         among(member_name(node), "log info warn error debug table dir");
}

/// The statement of a program or a block that runs last, if there is one.
const Node* last_statement(const Node& list) {
  const auto last = std::find_if(list.children.rbegin(), list.children.rend(), [](const Node* statement) {
    return !statement->is({Kind::function_declaration, Kind::empty});
  });
  return last == list.children.rend() ? nullptr : *last;
}

/// Whether a callback or a statement does nothing but print.
bool only_prints(const Node& node) {
  if (node.is_function()) return only_prints(*node.child(Field::body));
  if (node.kind == Kind::call) return !node.guest && is_printer(*node.children.front());
  if (!node.is({Kind::block, Kind::expression_statement})) return is_printer(node);
  return std::ranges::all_of(node.children, [](const Node* child) { return only_prints(*child); });
}

/// `{ a: 1 }` and `{ a, b }` are blocks to JavaScript.
bool is_meant_as_object(const Node& block) {
  if (block.parent->kind != Kind::program || block.children.size() != 1) return false;
  const Node& only = *block.children.front();
  const Node& statement = only.kind == Kind::labeled ? *only.child(Field::body) : only;
  if (statement.kind != Kind::expression_statement || statement.text.ends_with(';')) return false;
  return only.kind == Kind::labeled || statement.children.front()->is({Kind::identifier, Kind::sequence});
}

bool is_unused(const Binding& variable) {
  const Node* function = variable.function;
  return std::ranges::all_of(variable.references, [&](const Node* use) {
    return use->field == Field::name || (function != nullptr && function->contains(*use));
  });
}

void require_no_parameters(const Node& function) {
  const auto is_optional = [](const Node* parameter) { return parameter->kind == Kind::default_pattern; };
  if (!function.generator && std::ranges::all_of(parameters(function), is_optional)) return;
  refuse(function,
         "Nothing calls this function. Write its statements as the plan itself, and return the answer.");
}

class Ending {
 public:
  Ending(Syntax& syntax, const std::vector<std::string>& reads)
      : syntax_(syntax), program_(syntax.program()), reads_(reads) {}

  std::optional<std::string> rewrite() {
    const Binding* entry = unused_entry();
    const bool answers = entry != nullptr ? call_at_end(*entry) : finish(program_);
    if (!answers) {
      refuse_dropped_main();
      collect_prints();
    }
    if (edits_.empty()) return std::nullopt;
    std::string source;
    const char* from = syntax_.source().data();
    for (const auto& [place, edit] : edits_) {
      if (place < from) continue;
      source.append(from, place).append(edit.text).append(std::ranges::count(edit.replaced, '\n'), '\n');
      from = place + edit.replaced.size();
    }
    return source.append(from, syntax_.source().data() + syntax_.source().size());
  }

 private:
  struct Edit {
    std::string_view replaced;
    std::string text;
  };

  void replace(std::string_view replaced, std::string text) {
    edits_.emplace(replaced.data(), Edit{replaced, std::move(text)});
  }
  void before(const Node& node, std::string text) { replace(node.text.substr(0, 0), std::move(text)); }
  void after(const Node& node, std::string text) {
    replace(node.text.substr(node.text.size()), std::move(text));
  }
  void return_from(const Node& statement) {
    before(statement, "return ");
    gives_answer_[&enclosing_function(statement)] = true;
  }

  /// The function that nothing calls, if the plan is nothing but that function and what it needs.
  [[nodiscard]] const Binding* unused_entry() const {
    std::vector<const Binding*> unused;
    for (const Binding* variable : program_.scope->bindings) {
      if (variable->function == nullptr || variable->origin == Binding::Origin::inherited) continue;
      if (is_unused(*variable)) unused.push_back(variable);
    }
    if (unused.empty()) return nullptr;
    const auto main = std::ranges::find(unused, "main", &Binding::name);
    const auto declares = [&](const Node* statement) {
      return statement->is({Kind::declaration, Kind::function_declaration, Kind::empty}) ||
             (statement == program_.children.front() && is_strict(program_));
    };
    const auto makes_calls = [](const Node* statement) {
      return statement->kind == Kind::declaration &&
             std::ranges::any_of(statement->children, [](const Node* declarator) {
               return declarator->guest && !declarator->children.back()->is_function();
             });
    };
    const bool only_declares = std::ranges::all_of(program_.children, declares);
    if (!only_declares && main == unused.end()) return nullptr;
    const Binding& entry = main != unused.end() ? **main : *unused.back();
    const bool is_clear =
        main != unused.end() || (unused.size() == 1 && std::ranges::none_of(program_.children, makes_calls));
    if (only_declares && is_clear) return &entry;
    refuse(*entry.function, concat("Nothing calls `", entry.name, "`. End the plan with `return ", entry.name,
                                   "(…)`, or remove the function."));
  }

  bool call_at_end(const Binding& entry) {
    require_no_parameters(*entry.function);
    const std::string_view source = syntax_.source();
    replace(source.substr(source.size()), concat("\n;return ", entry.name, "();"));
    return finish_function(*entry.function);
  }

  // Each `finish` makes its part of the plan give its answer, and says whether that is then certain to be
  // one.

  bool finish(const Node& statement) {
    const auto finish_part = [&](Field field) {
      return statement.child(field) != nullptr && finish(*statement.child(field));
    };
    switch (statement.kind) {
      case Kind::block:
        if (is_meant_as_object(statement)) {
          before(statement, ";return ");
          return true;
        }
        [[fallthrough]];
      case Kind::program:
        return last_statement(statement) != nullptr && finish(*last_statement(statement));
      case Kind::if_: {
        const bool first = finish_part(Field::consequence);
        return finish_part(Field::alternative) && first;
      }
      case Kind::try_: {
        const bool first = finish_part(Field::body);
        return (statement.child(Field::handler) == nullptr || finish_part(Field::handler)) && first;
      }
      case Kind::catch_:
        return finish_part(Field::body);
      case Kind::throw_:
        return true;
      case Kind::return_:
        return !statement.children.empty() && finish_value(*statement.children.front());
      case Kind::declaration:
        return finish_declaration(*statement.children.back());
      case Kind::expression_statement:
        return finish_expression(statement, *statement.children.front());
      default:
        return false;
    }
  }

  bool finish_declaration(const Node& declarator) {
    const Node& name = *declarator.child(Field::name);
    const Node* value = declarator.child(Field::value);
    if (value == nullptr || name.binding == nullptr || !is_unused(*name.binding)) return false;
    const bool certain = finish_value(*value);
    if (value->is_function() || !is_answer(*value) ||
        !declarator.parent->parent->is({Kind::program, Kind::block}))
      return false;
    after(declarator, concat(";return ", name.text));
    gives_answer_[&enclosing_function(declarator)] = true;
    return certain;
  }

  bool finish_expression(const Node& statement, const Node& value) {
    if (&statement == program_.children.front() && is_strict(program_)) return false;
    if (value.is_function()) {
      require_no_parameters(value);
      return_from(statement);
      before(value, "(");
      after(value, ")()");
      return finish_function(value);
    }
    // `void main()`, `!function () {…}()` and `result = main()` only stand around the call.
    const Node& inner = value.children.empty() ? value : *value.children.back();
    const bool is_called = value.op == "void" || (value.op == "!" && inner.kind == Kind::call &&
                                                  inner.children.front()->is_function());
    const bool is_named = value.kind == Kind::assignment && value.children.front()->binding != nullptr &&
                          statement.parent == &program_;
    const Node& meant = is_called || is_named ? inner : value;
    const bool certain = finish_value(meant);
    if (!is_answer(meant)) return false;
    return_from(statement);
    if (is_called) replace(value.text.substr(0, value.op.size()), "");
    return certain;
  }

  bool finish_value(const Node& value) {
    if (value.kind == Kind::await) return finish_value(*value.children.front());
    if (value.kind != Kind::call) return !value.is_global("undefined");
    const std::string_view method = method_name(value);
    if (among(method, "then catch finally")) {
      const bool certain = finish_value(receiver(value));
      // To print a failure and go on would end the turn as if its job were done.
      if (method == "catch" && arguments(value).size() == 1 && only_prints(*arguments(value).front())) {
        replace(arguments(value).front()->text, "undefined");
        return certain;
      }
      return method == "finally" && certain;
    }
    const Node& callee = *value.children.front();
    const Node* function = function_of(callee);
    if (function == nullptr) return !is_printer(callee) && method != "forEach";
    const bool has_one_caller =
        callee.binding == nullptr ||
        (callee.binding->references.size() == 2 && callee.binding->origin != Binding::Origin::inherited);
    return has_one_caller ? finish_function(*function) : !results(*function).empty();
  }

  bool finish_function(const Node& function) {
    if (function.generator || !finished_.insert(&function).second) return true;
    const Node& body = *function.child(Field::body);
    return body.kind == Kind::block ? finish(body) : finish_value(body);
  }

  /// Whether the expression is there for its value, and not for an effect or a change.
  bool is_answer(const Node& value) {
    const auto answers = [&](const Node* part) { return is_answer(*part); };
    if (value.is({Kind::assignment, Kind::compound_assignment, Kind::update}) ||
        among(value.op, "delete void"))
      return false;
    if (value.is({Kind::await, Kind::sequence, Kind::spread}) || value.is_logical())
      return is_answer(*value.children.back());
    if (value.kind == Kind::ternary) return answers(value.children[1]) || answers(value.children[2]);
    if (value.kind == Kind::array)
      return value.children.empty() || std::ranges::any_of(value.children, answers);
    return value.kind == Kind::call ? call_is_answer(value) : !value.is_global("undefined");
  }

  bool call_is_answer(const Node& call) {
    const Node& callee = *call.children.front();
    const std::vector<Node*>& list = arguments(call);
    if (callee.is_global("run"))
      return std::ranges::find(reads_, list[0]->text.substr(1, list[0]->text.size() - 2)) != reads_.end();
    if (const Node* function = function_of(callee)) return gives_answer(*function);
    const std::string_view method = method_name(call);
    if (method == "forEach" || calls_method_of(call, "console")) return false;
    if (changed_expression(call) != nullptr) return among(method, "sort reverse test exec");
    if (among(method, "catch finally")) return is_answer(receiver(call));
    if (list.empty()) return true;
    if (calls_method_of(call, "Promise")) return is_answer(*list.front());
    const Node* callback = among(method, "map flatMap from then") ? function_of(*list.back()) : nullptr;
    return callback == nullptr || gives_answer(*callback);
  }

  bool gives_answer(const Node& function) {
    if (const auto [known, is_new] = gives_answer_.try_emplace(&function, false); !is_new)
      return known->second;
    const auto answers = [&](const Node* result) { return is_answer(*result); };
    return gives_answer_[&function] = std::ranges::any_of(results(function), answers);
  }

  /// With more to do after `main()`, it is not clear which of the two has the answer.
  void refuse_dropped_main() {
    const auto main = program_.scope->by_name.find("main");
    if (main == program_.scope->by_name.end() || main->second->function == nullptr) return;
    for (const Node* use : main->second->references) {
      const Node* user = use->field == Field::function ? use->parent->parent : use;
      if (user->kind == Kind::await) user = user->parent;
      if (user->kind != Kind::expression_statement || edits_.contains(user->text.data())) continue;
      if (gives_answer(*main->second->function))
        refuse(*use, "This drops what main() returns. Keep it in a variable, and return that at the end.");
    }
  }

  void collect_prints() {
    const std::size_t edits = edits_.size();
    for (const Node& node : syntax_.nodes()) {
      if (is_printer(node)) replace(node.text, "$$print");
    }
    if (edits_.size() == edits) return;
    const Node& first = *program_.children[is_strict(program_) ? 1 : 0];
    // Ahead of any other edit at that place.
    edits_.emplace_hint(edits_.lower_bound(first.text.data()), first.text.data(),
                        Edit{{}, concat(";", kPrinter)});
  }

  Syntax& syntax_;
  const Node& program_;
  const std::vector<std::string>& reads_;
  /// By place, and at one place in the order in which they were made. One inside a replaced text is void.
  std::multimap<const char*, Edit> edits_;
  std::unordered_set<const Node*> finished_;
  std::unordered_map<const Node*, bool> gives_answer_;
};

}  // namespace

std::optional<std::string> with_answer(Syntax& syntax, const std::vector<std::string>& reads) {
  return Ending(syntax, reads).rewrite();
}

}  // namespace coatcheck::plan
