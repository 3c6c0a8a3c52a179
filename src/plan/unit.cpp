#include "plan/unit.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "plan/writes.hpp"

namespace coatcheck::plan {
namespace {

const char* end_of(const Node& node) { return node.text.data() + node.text.size(); }

/// Whether the node makes a primitive out of primitives, always the same, and never throws.
bool folds(const Node& node) {
  const auto is_exact_call = [](const Node& call) {
    return (calls_method_of(call, "Math") && among(method_name(call), "min max floor ceil trunc abs")) ||
           (call.kind == Kind::call && call.child(Field::arguments)->kind == Kind::arguments &&
            (call.children.front()->is_global("String") || call.children.front()->is_global("Number")));
  };
  switch (node.kind) {
    case Kind::number:
      return !node.text.ends_with('n');
    case Kind::binary:
    case Kind::unary:
      return !among(node.op, "in instanceof delete");
    case Kind::call:
      return is_exact_call(node);
    case Kind::member:
      return node.field == Field::function && is_exact_call(*node.parent);
    case Kind::identifier:
      return node.binding == nullptr && (among(node.text, "undefined NaN Infinity") ||
                                         node.field == Field::function || node.field == Field::object);
    default:
      return node.is(
          {Kind::string, Kind::constant, Kind::template_, Kind::ternary, Kind::arguments, Kind::property});
  }
}

/// The type of container to which the node adds, if it looks like that.
const char* appended_type(const Node& node) {
  const std::string_view method = method_name(node);
  if (method == "push") return "Array";
  if (method == "set") return "Map";
  if (method == "add") return "Set";
  const bool assigns = node.kind == Kind::assignment && node.children.front()->kind == Kind::subscript;
  return assigns && fixed_key(*node.children.front()).empty() ? "Object" : nullptr;
}

/// A realm can put such an array together without the items of those that it spreads.
bool joins_arrays(const Node& node) {
  const auto has = [&](Kind kind) {
    return std::ranges::find(node.children, kind, &Node::kind) != node.children.end();
  };
  return node.kind == Kind::array && node.children.size() > 1 && has(Kind::spread) && !has(Kind::hole);
}

/// Whether nothing uses the value of an expression.
bool is_dropped(const Node& node) {
  const Node& parent = *node.parent;
  if (parent.kind == Kind::expression_statement) return true;
  if (parent.kind == Kind::ternary || parent.is_logical()) {
    return &node != parent.children.front() && is_dropped(parent);
  }
  if (parent.kind != Kind::arrow || node.field != Field::body) return false;
  const auto result_is_dropped = [](const Node* function) {
    const Node& user = *function->parent;
    if (user.kind == Kind::arguments) return user.parent->drops_results;
    return function->field == Field::function && user.parent->kind == Kind::expression_statement;
  };
  const Binding* helper =
      parent.parent->kind == Kind::declarator ? parent.parent->children.front()->binding : nullptr;
  if (helper == nullptr) return result_is_dropped(&parent);
  return std::ranges::all_of(helper->references, [&](const Node* use) {
    return (use->parent == parent.parent) || result_is_dropped(use);
  });
}

/// Whether this use of a variable only serves to add to its end.
bool only_adds_to(const Node& identifier) {
  const Node* above = identifier.parent;
  if (above->op == "+=") return identifier.field == Field::left && is_dropped(*above);
  while (above->is({Kind::binary, Kind::template_})) above = above->parent;
  const Node* head = extended_by(*above);
  return head != nullptr && is_dropped(*above) &&
         (head == &identifier || above->children.front() == &identifier);
}

}  // namespace

UnitWriter::UnitWriter(AliasFinder& finder, Extent extent, Form form)
    : finder_(finder), extent_(extent), form_(form), foldable_(form == Form::expression) {}

UnitWriter& UnitWriter::text(std::string_view code) {
  pieces_.back() += code;
  return *this;
}

UnitWriter& UnitWriter::value(const Binding& binding) {
  gap(cell(binding));
  return *this;
}

UnitWriter& UnitWriter::gives(const Node& expression) {
  note_aliases("-1", finder_.of(expression, extent_));
  return *this;
}

UnitWriter& UnitWriter::gives(const Binding& binding) {
  note_aliases("-1", {{&binding, {}, {}}});
  return *this;
}

UnitWriter& UnitWriter::keeps_nothing() {
  keeps_nothing_ = true;
  return *this;
}

UnitWriter& UnitWriter::items(const Node& iterable) {
  foldable_ = false;
  return text("[...(").code(iterable).text(")]");
}

UnitWriter& UnitWriter::code(const Node& node) {
  if (node.held != nullptr) return value(*node.held);
  if (is_outside(node)) {
    variable(node);
    return *this;
  }
  if (append(node)) return *this;
  note_effects(node);
  if (node.is_access() && access(node)) return *this;
  foldable_ = foldable_ && folds(node);
  const bool declares_outside =
      (node.op == "var" || node.keyword == "var") && !extent_.covers(enclosing_function(node));
  if (declares_outside && node.kind == Kind::declaration) {
    outside_declaration(node);
  } else if (declares_outside) {
    text("for(").verbatim(node, *node.children.front());
  } else if (node.kind == Kind::catch_ && node.child(Field::parameter) != nullptr) {
    catch_clause(node);
  } else if (node.kind == Kind::spread && node.parent->kind == Kind::object) {
    // QuickJS spreads nothing out of a string.
    text("...({}).constructor((").code(*node.children.front()).text("))");
  } else if (joins_arrays(node)) {
    const Node* outer = std::exchange(joining_, &node);
    text(" $$.joined(").verbatim(node, node);
    text(")");
    joining_ = outer;
  } else if (node.kind == Kind::spread && node.parent == joining_) {
    text("...$$.items((").code(*node.children.front()).text("))");
  } else {
    verbatim(node, node);
  }
  return *this;
}

std::string UnitWriter::finish() const {
  std::vector<std::string> quoted;
  quoted.reserve(pieces_.size());
  std::string folded = pieces_.front();
  for (const std::string& piece : pieces_) quoted.push_back(quote(piece));
  for (std::size_t i = 1; foldable_ && i < pieces_.size(); ++i) {
    folded += concat("$$[", std::to_string(i - 1), "]", pieces_[i]);
  }
  std::string unit = concat("{code:", list_of(quoted), ",uses:", list_of(uses_));
  if (form_ != Form::expression) unit += form_ == Form::body ? ",form:'body'" : ",form:'statements'";
  if (keeps_nothing_) unit += ",keepsNothing:true";
  if (writes_) unit += ",writes:true";
  if (writes_names_) unit += ",writesNames:true";
  if (removes_) unit += ",removes:true";
  if (optional_) unit += ",optional:true";
  if (throws_) unit += ",throws:true";
  if (adds_) unit += ",adds:true";
  if (!appends_.empty()) unit += concat(",appends:{", joined(appends_), "}");
  if (!targets_.empty()) unit += concat(",targets:", list_of(targets_));
  if (!assigns_.empty()) unit += concat(",assigns:", list_of(assigns_));
  if (!extends_.empty()) unit += concat(",extends:{", joined(extends_), "}");
  if (!stores_.empty()) unit += concat(",stores:", list_of(stores_));
  if (!aliases_.empty()) unit += concat(",aliases:", list_of(aliases_));
  if (is_plain()) unit += ",plain:true";
  if (foldable_) unit += concat(",fold:$$=>(", folded, ")");
  return unit + "}";
}

bool UnitWriter::is_plain() const {
  return form_ == Form::expression && keeps_nothing_ && !writes_ && !throws_ && !optional_ &&
         appends_.empty() && assigns_.empty() && std::set(uses_.begin(), uses_.end()).size() == uses_.size();
}

bool UnitWriter::is_outside(const Node& node) const {
  // A helper's own name stays as it is, in front of its parameters.
  if (node.field == Field::name && node.parent == extent_.first && node.parent->is_function()) return false;
  return node.binding != nullptr && !extent_.owns(*node.binding);
}

std::string UnitWriter::cell(const Binding& binding) {
  const auto [entry, is_new] = cell_numbers_.try_emplace(&binding, cells_.size());
  if (is_new) cells_.push_back(&binding);
  return std::to_string(entry->second);
}

std::string UnitWriter::path(const Alias& alias) {
  std::string steps = "[" + cell(*alias.root);
  for (const std::string& key : alias.path) steps += "," + key;
  return steps + "]";
}

/// The key of an access as a step of a path; empty if it takes a computation.
std::string UnitWriter::path_key(const Node& access) {
  const Node* index = access.child(Field::index);
  if (index != nullptr && index->held != nullptr) return concat("[", cell(*index->held), "]");
  if (index != nullptr && is_outside(*index)) return concat("[", cell(*index->binding), "]");
  return fixed_key(access);
}

void UnitWriter::gap(const std::string& path) {
  uses_.push_back(concat("[", path, "]"));
  // The space parts the gap from a keyword, where the plan had a parenthesis.
  pieces_.back() += ' ';
  pieces_.emplace_back();
}

void UnitWriter::note_aliases(const std::string& holder, const Aliases& aliases) {
  for (const Alias& alias : aliases) {
    aliases_.insert(concat("[", holder, ",", std::to_string(alias.wrappers.size()), ",", path(alias), "]"));
  }
}

void UnitWriter::note_effects(const Node& node) {
  removes_ = removes_ || may_remove(node);
  adds_ = adds_ || may_add(node);
  throws_ = throws_ || node.kind == Kind::throw_;
  if (may_write(node, extent_)) {
    writes_ = true;
    writes_names_ = writes_names_ || node.kind != Kind::call || calls_method_of(node, "Object");
  }
  for (const Alias& alias : finder_.changed_by(node, extent_)) {
    targets_.insert(path(alias));
    writes_ = true;
  }
  if (node.kind == Kind::return_ && !node.children.empty() && form_ == Form::body &&
      &enclosing_function(node) == &enclosing_function(*extent_.first)) {
    gives(*node.children.front());
  }
}

void UnitWriter::variable(const Node& identifier) {
  const Node& parent = *identifier.parent;
  if (only_adds_to(identifier)) extends_.push_back(std::to_string(uses_.size()) + ":true");
  if (identifier.shorthand) text(identifier.text).text(":");
  value(*identifier.binding);
  const bool is_stored = parent.kind == Kind::arguments
                             ? among(method_name(*parent.parent), "push unshift splice add set")
                             : parent.kind == Kind::assignment && parent.children.front()->is_access();
  if (is_stored) stores_.insert(cell(*identifier.binding));
  if (!is_written(identifier)) return;
  assigns_.insert(cell(*identifier.binding));
  note_aliases(cell(*identifier.binding), finder_.assigned_to(identifier, extent_));
}

/// Writes `variable.a.b` as one gap, so that the input is that part alone. Returns false for other accesses.
bool UnitWriter::access(const Node& node) {
  if (node.field == Field::function || is_written(node)) return false;
  std::vector<const Node*> links;
  const Node* root = &node;
  for (; root->is_access() && root->held == nullptr; root = root->child(Field::object)) links.push_back(root);
  if (root->held == nullptr && !is_outside(*root)) return false;
  std::ranges::reverse(links);
  // In `a.b?.c?.d`, a failure past `a.b` means undefined, unless the chain goes on without `?.`.
  const auto optional = std::ranges::find_if(links, &Node::optional);
  const bool goes_on = (node.field == Field::object && !node.parenthesized && !node.parent->optional);
  if (optional != links.end() &&
      (goes_on || !std::all_of(optional, links.end(), std::mem_fn(&Node::optional)))) {
    return false;
  }
  std::string steps = cell(root->held != nullptr ? *root->held : *root->binding);
  std::string probe;
  for (auto link = links.begin(); link != links.end(); ++link) {
    const std::string key = path_key(**link);
    if (key.empty() || (key.front() == '[' && optional != links.end())) return false;
    // A member that is never there fails as the last plain link would, and has only the shape's label.
    if (link + 1 == optional && optional != links.end()) probe = steps + R"(,"\0")";
    steps += "," + key;
  }
  if (optional == links.end()) {
    gap(steps);
    return true;
  }
  foldable_ = false;
  optional_ = true;
  text(" $$optional(()=>").gap(steps);
  if (!probe.empty()) text(",()=>").gap(probe);
  text(")");
  return true;
}

/// Writes `list.push(…)`, `map.set(…)`, `set.add(…)` or `object[key] = …` if nothing uses its result, so that
/// the guest can keep the container out of the computation. Returns false for any other node.
bool UnitWriter::append(const Node& node) {
  const char* type = appended_type(node);
  if (type == nullptr || !is_dropped(node)) return false;
  const Node& member = *node.children.front();
  const Node& container = *member.child(Field::object);
  if (node.optional || member.optional || container.parenthesized || member.parenthesized) return false;
  const std::string steps = fixed_path(container);
  if (steps.empty()) return false;
  foldable_ = false;
  adds_ = adds_ || may_add(member);
  appends_.push_back(concat(std::to_string(uses_.size()), ":", quote(type)));
  gap(steps);
  if (node.kind == Kind::call) {
    text(".").text(member_name(member)).code(*node.children.back());
  } else {
    text("[(").code(*member.child(Field::index)).text(")]=(").code(*node.children.back()).text(")");
  }
  return true;
}

/// The path of an outside variable or of a part of one; empty if it takes a computation or has a `?.`.
std::string UnitWriter::fixed_path(const Node& node) {
  if (node.held != nullptr) return cell(*node.held);
  if (is_outside(node)) return cell(*node.binding);
  if (!node.is_access() || node.optional) return "";
  const std::string steps = fixed_path(*node.child(Field::object));
  const std::string key = steps.empty() ? "" : path_key(node);
  return key.empty() ? "" : concat(steps, ",", key);
}

/// A `var` whose variables live outside the unit becomes assignments.
void UnitWriter::outside_declaration(const Node& declaration) {
  text(" void(0");
  for (const Node* declarator : declaration.children) {
    if (declarator->child(Field::value) != nullptr) text(",").code(*declarator);
  }
  text(");");
}

/// Lets the realm give an engine's error the words that it has in Node.
void UnitWriter::catch_clause(const Node& clause) {
  text("catch($$error){let ").code(*clause.child(Field::parameter)).text("=$$.caught($$error);");
  code(*clause.child(Field::body)).text("}");
}

void UnitWriter::verbatim(const Node& node, const Node& first) {
  const char* from = first.text.data();
  for (const Node* child : node.children) {
    const char* const to = child->text.data();
    text({from, to}).code(*child);
    from = end_of(*child);
  }
  text({from, end_of(node)});
}

}  // namespace coatcheck::plan
