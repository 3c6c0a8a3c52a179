#include "plan/aliases.hpp"

#include <algorithm>

#include "plan/reach.hpp"
#include "plan/writes.hpp"

namespace coatcheck::plan {
namespace {

constexpr const char* kAny = "null";
constexpr int kStepsPerQuestion = 100;
constexpr int kNestedSummaries = 3;
constexpr std::size_t kMostAliases = 16;

std::string key_or_any(const Node& node) {
  std::string key = fixed_key(node);
  return key.empty() ? kAny : key;
}

Aliases operator|(Aliases left, Aliases right) {
  if (left.size() < kMostAliases) left.merge(right);
  return left;
}

Aliases part(const Aliases& wholes, const std::string& key = kAny) {
  Aliases parts;
  for (Alias alias : wholes) {
    if (alias.wrappers.empty()) {
      alias.path.push_back(key);
    } else if (key == kAny || alias.wrappers.back() == kAny || alias.wrappers.back() == key) {
      alias.wrappers.pop_back();
    } else {
      continue;
    }
    parts.insert(std::move(alias));
  }
  return parts;
}

Aliases wrap(const Aliases& parts, const std::string& key = kAny) {
  Aliases wholes;
  for (Alias alias : parts) {
    alias.wrappers.push_back(key);
    wholes.insert(std::move(alias));
  }
  return wholes;
}

Aliases copy(const Aliases& wholes) { return wrap(part(wholes)); }

}  // namespace

/// One question. Within a helper function, the parameters stand in as roots.
class AliasFinder::Search {
 public:
  Search(AliasFinder& finder, Extent extent, int& steps, int nesting = 0, const Node* helper = nullptr)
      : finder_(finder), extent_(extent), steps_(steps), nesting_(nesting), helper_(helper) {}

  Aliases of(const Node& node) {
    if (--steps_ < 0) return {};
    if (node.held != nullptr) return {{node.held, {}, {}}};
    switch (node.kind) {
      case Kind::identifier:
        return node.binding != nullptr ? of(*node.binding) : Aliases();
      case Kind::member:
      case Kind::subscript:
        return member_name(node) == "length" ? Aliases()
                                             : part(of(*node.child(Field::object)), key_or_any(node));
      case Kind::spread:
        return part(of(*node.children.front()));
      case Kind::array:
      case Kind::object:
        return of_literal(node);
      case Kind::ternary:
        return of(*node.child(Field::consequence)) | of(*node.child(Field::alternative));
      case Kind::binary:
      case Kind::assignment:
      case Kind::compound_assignment:
        return is_primitive(node) ? Aliases() : of_all(node.children);
      case Kind::sequence:
        return of(*node.children.back());
      case Kind::call:
        return of_call(node);
      case Kind::new_:
        if (node.children.front()->is_global("Map")) return wrap(part(part(of_all(arguments(node)))));
        return node.children.front()->is_global("Set") ? copy(of_all(arguments(node))) : Aliases();
      default:
        return {};
    }
  }

  Aliases assigned_to(const Node& target) {
    const Node& parent = *target.parent;
    if (--steps_ < 0) return {};
    if (parent.kind == Kind::parameters || (parent.kind == Kind::arrow && target.field == Field::parameter)) {
      return of_parameter(target);
    }
    if (!is_written(target)) return {};
    switch (parent.kind) {
      case Kind::declarator:
      case Kind::assignment:
      case Kind::compound_assignment:
        return parent.children.size() > 1 && !is_primitive(parent) ? of(*parent.children.back()) : Aliases();
      case Kind::for_each:
        return parent.op == "of" ? part(of(*parent.child(Field::right))) : Aliases();
      case Kind::default_pattern:
        return assigned_to(parent) | of(*parent.child(Field::right));
      case Kind::pair_pattern:
        return part(assigned_to(*parent.parent), key_or_any(parent));
      case Kind::rest_pattern:
        return wrap(assigned_to(parent));
      case Kind::object_pattern:
        return part(assigned_to(parent), target.shorthand ? fixed_key(target) : kAny);
      case Kind::array_pattern:
        return part(assigned_to(parent));
      default:
        return {};
    }
  }

  Aliases changed_by(const Node& node) {
    Aliases found;
    if (!finder_.stateful_regexes_ && among(method_name(node), "test exec")) return found;
    if (const Node* changed = changed_expression(node)) {
      found = of(*changed);
    } else if (node.kind == Kind::call) {
      found = changed_by_helper(node);
    }
    std::erase_if(found, [](const Alias& alias) { return !alias.wrappers.empty(); });
    return found;
  }

 private:
  Aliases of_all(const std::vector<Node*>& nodes) {
    Aliases found;
    for (auto node = nodes.begin(); node != nodes.end() && steps_ > 0; ++node)
      found = std::move(found) | of(**node);
    return found;
  }

  Aliases of(const Binding& binding) {
    if (!extent_.owns(binding)) return {{&binding, {}, {}}};
    if (!visiting_.insert(&binding).second) return {};
    Aliases found;
    for (auto use = binding.references.begin(); use != binding.references.end() && steps_ > 0; ++use) {
      found = std::move(found) | assigned_to(**use);
    }
    visiting_.erase(&binding);
    return found;
  }

  Aliases of_literal(const Node& literal) {
    Aliases found;
    for (auto each = literal.children.begin(); each != literal.children.end() && steps_ > 0; ++each) {
      const Node& item = **each;
      const bool keyed = item.kind == Kind::pair || item.shorthand;
      const Node& value = item.kind == Kind::pair ? *item.child(Field::value) : item;
      found = std::move(found) | wrap(of(value), keyed ? key_or_any(item) : kAny);
    }
    return found;
  }

  Aliases of_call(const Node& call) {
    const std::string_view method = method_name(call);
    const std::vector<Node*>& list = arguments(call);
    if (const Node* helper = function_of(*call.children.front())) {
      const Aliases returned =
          Search(finder_, {helper, helper}, steps_, nesting_, helper).of_all(results(*helper));
      return substitute(returned, *helper, call);
    }
    if (method.empty() || is_primitive(call)) return {};
    const Node& object = receiver(call);
    if (object.kind == Kind::identifier && object.binding == nullptr) {
      if (list.empty()) return {};
      if (method == "entries" || method == "groupBy") return wrap(copy(of(*list.front())));
      if (method == "fromEntries") return copy(part(of(*list.front())));
      if (changed_expression(call) != nullptr) return of(*list.front()) | copy(of_all(list));
      return among(method, "values from") ? copy(of(*list.front())) : Aliases();
    }
    if (among(method, "sort reverse fill add set")) return of(object);
    if (among(method, "find findLast at get pop shift")) return part(of(object));
    if (among(method, "filter slice splice values keys toSorted toReversed toSpliced with"))
      return copy(of(object));
    if (method == "entries") return wrap(copy(of(object)));
    if (method == "flat") return copy(part(of(object)));
    if (method == "concat") return copy(of(object) | of_all(list));
    const Node* callback = list.empty() ? nullptr : function_of(*list.front());
    if (callback == nullptr || !among(method, "map flatMap reduce reduceRight")) return {};
    const Aliases returned = list.front()->is_function() ? of_all(results(*callback)) : part(of(object));
    return method == "map" ? wrap(returned) : method == "flatMap" ? copy(returned) : returned;
  }

  /// What the method that `call` names passes to its callback at that place.
  Aliases passed_to_callback(const Node& call, std::size_t place) {
    const std::vector<Node*>& list = arguments(call);
    const std::string_view method = method_name(call);
    if (method.empty()) return {};
    if (method == "from") return place == 0 ? part(of(*list.front())) : Aliases();
    const bool reduces = method.starts_with("reduce");
    if (reduces && place == 0 && list.size() > 1) return of(*list[1]);
    const std::size_t item = reduces || among(method, "sort toSorted") ? 1 : 0;
    if (place <= item) return part(of(receiver(call)));
    return place == item + 2 ? of(receiver(call)) : Aliases();
  }

  static std::size_t place_of(const Node& parameter) {
    if (parameter.field == Field::parameter) return 0;
    const std::vector<Node*>& list = parameter.parent->children;
    const auto near = list.begin() + static_cast<std::ptrdiff_t>(std::min(list.size(), kMostAliases));
    return static_cast<std::size_t>(std::find(list.begin(), near, &parameter) - list.begin());
  }

  Aliases of_parameter(const Node& parameter) {
    const Node& function = enclosing_function(parameter);
    const std::size_t place = place_of(parameter);
    if (&function == helper_) return {{nullptr, {std::to_string(place)}, {}}};
    if (function.parent->kind != Kind::arguments) return {};
    return passed_to_callback(*function.parent->parent, place);
  }

  /// Puts what `call` passes to `helper` in place of the parameters.
  Aliases substitute(const Aliases& inside, const Node& helper, const Node& call) {
    const bool direct = function_of(*call.children.front()) == &helper;
    Aliases found;
    for (const Alias& alias : inside) {
      Aliases passed;
      auto key = alias.path.begin();
      if (alias.root == nullptr) {
        const std::size_t place = std::stoul(*key++);
        if (!direct) passed = passed_to_callback(call, place);
        if (direct && place < arguments(call).size()) passed = of(*arguments(call)[place]);
      } else if (call.children.front()->binding == nullptr ||
                 call.children.front()->binding->origin != Binding::Origin::inherited) {
        passed = of(*alias.root);
      }
      for (; key != alias.path.end(); ++key) passed = part(passed, *key);
      for (const std::string& wrapper : alias.wrappers) passed = wrap(passed, wrapper);
      found = std::move(found) | passed;
    }
    return found;
  }

  Aliases changed_by_helper(const Node& call) {
    const Node* helper = function_of(*call.children.front());
    // The body of a callback that is written in place is part of the unit anyway.
    if (helper == nullptr && !arguments(call).empty() && arguments(call).front()->kind == Kind::identifier) {
      helper = function_of(*arguments(call).front());
    }
    if (helper == nullptr) return {};
    if (!finder_.summaries_.contains(helper) && nesting_ >= kNestedSummaries) return {};
    const auto [summary, is_new] = finder_.summaries_.try_emplace(helper);
    Aliases& changed = summary->second;
    if (is_new) summarize(*helper, *helper, changed);
    return substitute(changed, *helper, call);
  }

  void summarize(const Node& helper, const Node& node, Aliases& changed) {
    int steps = kStepsPerQuestion;
    for (const Alias& alias :
         Search(finder_, {&helper, &helper}, steps, nesting_ + 1, &helper).changed_by(node)) {
      if (alias.root == nullptr && changed.size() < kMostAliases) changed.insert(alias);
    }
    for (const Node* child : node.children) summarize(helper, *child, changed);
  }

  AliasFinder& finder_;
  Extent extent_;
  int& steps_;
  int nesting_;
  const Node* helper_;
  std::set<const Binding*> visiting_;
};

Aliases AliasFinder::of(const Node& expression, Extent extent) {
  int steps = kStepsPerQuestion;
  return Search(*this, extent, steps).of(expression);
}

Aliases AliasFinder::assigned_to(const Node& target, Extent extent) {
  int steps = kStepsPerQuestion;
  return Search(*this, extent, steps).assigned_to(target);
}

Aliases AliasFinder::changed_by(const Node& node, Extent extent) {
  int steps = kStepsPerQuestion;
  return Search(*this, extent, steps).changed_by(node);
}

}  // namespace coatcheck::plan
