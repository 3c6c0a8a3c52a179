#include "plan/syntax.hpp"

#include <algorithm>

#include "plan/refusal.hpp"
#include "plan/scopes.hpp"

namespace coatcheck::plan {

Node* Node::child(Field wanted) const {
  const auto found = std::ranges::find(children, wanted, &Node::field);
  return found == children.end() ? nullptr : *found;
}

bool Node::is(std::initializer_list<Kind> kinds) const {
  return std::ranges::find(kinds, kind) != kinds.end();
}

bool Node::is_function() const {
  return is({Kind::function_declaration, Kind::function, Kind::arrow, Kind::method});
}

bool Node::is_access() const { return kind == Kind::member || kind == Kind::subscript; }

bool Node::is_logical() const { return kind == Kind::binary && among(op, "&& || ??"); }

bool Node::is_global(std::string_view name) const {
  return kind == Kind::identifier && binding == nullptr && text == name;
}

bool Node::contains(const Node& other) const {
  return text.data() <= other.text.data() &&
         other.text.data() + other.text.size() <= text.data() + text.size();
}

void refuse(const Node& where, const std::string& message) {
  throw Refusal("PLAN_UNSUPPORTED", where.line, message);
}

bool among(std::string_view word, std::string_view words) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  for (auto at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const auto end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

std::string_view member_name(const Node& node) {
  if (node.kind == Kind::member) return node.child(Field::property)->text;
  if (node.kind != Kind::subscript) return {};
  const Node& index = *node.child(Field::index);
  return index.kind == Kind::string ? index.text.substr(1, index.text.size() - 2) : std::string_view();
}

std::string_view method_name(const Node& node) {
  if (node.kind != Kind::call || node.child(Field::arguments)->kind != Kind::arguments) return {};
  return member_name(*node.child(Field::function));
}

Node& receiver(const Node& call) { return *call.child(Field::function)->child(Field::object); }

bool calls_method_of(const Node& node, std::string_view global) {
  return !method_name(node).empty() && receiver(node).is_global(global);
}

const std::vector<Node*>& arguments(const Node& call) {
  static const std::vector<Node*> none;
  const Node* list = call.child(Field::arguments);
  return list != nullptr ? list->children : none;
}

const Node& access_root(const Node& node) {
  const Node* root = &node;
  while (root->is_access() && root->held == nullptr) root = root->child(Field::object);
  return *root;
}

bool is_written(const Node& node) {
  const Node& parent = *node.parent;
  switch (parent.kind) {
    case Kind::assignment:
    case Kind::compound_assignment:
    case Kind::default_pattern:
    case Kind::for_each:
      return node.field == Field::left;
    case Kind::declarator:
      return node.field == Field::name;
    case Kind::pair_pattern:
      return node.field == Field::value;
    case Kind::unary:
      return parent.op == "delete";
    default:
      return parent.is({Kind::update, Kind::object_pattern, Kind::array_pattern, Kind::rest_pattern});
  }
}

Node& enclosing_function(const Node& node) {
  Node* around = node.parent;
  while (around->parent != nullptr && !around->is_function()) around = around->parent;
  return *around;
}

const std::vector<Node*>& results(const Node& function) { return function.scope->results; }

std::vector<Node*> parameters(const Node& function) {
  if (Node* only = function.child(Field::parameter)) return {only};
  return function.child(Field::parameters)->children;
}

bool is_strict(const Node& program) {
  if (program.children.empty() || program.children.front()->kind != Kind::expression_statement) return false;
  const Node& first = *program.children.front()->children.front();
  return !first.parenthesized && (first.text == "'use strict'" || first.text == R"("use strict")");
}

std::string quote(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') literal += '\\';
    literal += c == '\n' ? 'n' : c;
  }
  return literal + '"';
}

std::string fixed_key(const Node& node) {
  if (node.shorthand) return quote(node.text);
  const Node& key = *node.child(node.kind == Kind::member      ? Field::property
                                : node.kind == Kind::subscript ? Field::index
                                                               : Field::key);
  if (key.kind == Kind::property) return quote(key.text);
  if (key.kind == Kind::string && key.text.find('\\') == std::string_view::npos) {
    return quote(key.text.substr(1, key.text.size() - 2));
  }
  const bool index = key.kind == Kind::number && key.text.size() < 10 &&
                     key.text.find_first_not_of("0123456789") == std::string_view::npos;
  return index ? std::string(key.text) : std::string();
}

}  // namespace coatcheck::plan
