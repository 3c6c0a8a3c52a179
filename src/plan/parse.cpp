// Reads a plan with tree-sitter, and keeps of its tree what the lowering needs.

#include <tree_sitter/api.h>

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "plan/refusal.hpp"
#include "plan/syntax.hpp"

extern "C" const TSLanguage* tree_sitter_javascript();

namespace coatcheck::plan {
namespace {

// Every later pass recurses over the tree, so its height is bounded whatever the configured limit.
constexpr std::size_t kGreatestHeight = 1000;
// Recovering from errors can take quadratic time. The parser reports progress every 100 steps.
constexpr int kReportsAfterError = 50;
constexpr int kMostParses = 4;

template <typename T>
using Table = std::unordered_map<std::string_view, T>;

const Table<Kind>& kinds() {
  // clang-format off
  static const Table<Kind> table = {
      {"program", Kind::program}, {"statement_block", Kind::block},
      {"expression_statement", Kind::expression_statement}, {"variable_declaration", Kind::declaration},
      {"lexical_declaration", Kind::declaration}, {"variable_declarator", Kind::declarator},
      {"empty_statement", Kind::empty}, {"debugger_statement", Kind::empty}, {"if_statement", Kind::if_},
      {"switch_statement", Kind::switch_}, {"switch_body", Kind::switch_body}, {"switch_case", Kind::case_},
      {"switch_default", Kind::case_}, {"for_statement", Kind::for_}, {"for_in_statement", Kind::for_each},
      {"while_statement", Kind::while_}, {"do_statement", Kind::do_}, {"try_statement", Kind::try_},
      {"catch_clause", Kind::catch_}, {"break_statement", Kind::break_}, {"continue_statement", Kind::continue_},
      {"return_statement", Kind::return_}, {"throw_statement", Kind::throw_},
      {"labeled_statement", Kind::labeled}, {"statement_identifier", Kind::label},
      {"function_declaration", Kind::function_declaration},
      {"generator_function_declaration", Kind::function_declaration}, {"function_expression", Kind::function},
      {"generator_function", Kind::function}, {"arrow_function", Kind::arrow},
      {"method_definition", Kind::method}, {"formal_parameters", Kind::parameters},
      {"identifier", Kind::identifier}, {"undefined", Kind::identifier},
      {"shorthand_property_identifier", Kind::identifier},
      {"shorthand_property_identifier_pattern", Kind::identifier}, {"property_identifier", Kind::property},
      {"number", Kind::number}, {"string", Kind::string}, {"true", Kind::constant}, {"false", Kind::constant},
      {"null", Kind::constant}, {"regex", Kind::regex}, {"template_string", Kind::template_},
      {"this", Kind::this_}, {"array", Kind::array}, {"object", Kind::object}, {"pair", Kind::pair},
      {"spread_element", Kind::spread}, {"member_expression", Kind::member},
      {"subscript_expression", Kind::subscript}, {"call_expression", Kind::call}, {"new_expression", Kind::new_},
      {"arguments", Kind::arguments}, {"await_expression", Kind::await}, {"yield_expression", Kind::yield},
      {"unary_expression", Kind::unary}, {"binary_expression", Kind::binary},
      {"ternary_expression", Kind::ternary}, {"sequence_expression", Kind::sequence},
      {"assignment_expression", Kind::assignment}, {"augmented_assignment_expression", Kind::compound_assignment},
      {"update_expression", Kind::update}, {"object_pattern", Kind::object_pattern},
      {"array_pattern", Kind::array_pattern}, {"pair_pattern", Kind::pair_pattern},
      {"assignment_pattern", Kind::default_pattern}, {"object_assignment_pattern", Kind::default_pattern},
      {"rest_pattern", Kind::rest_pattern},
  };
  // clang-format on
  return table;
}

Field field_named(std::string_view name) {
  // clang-format off
  static const Table<Field> table = {
      {"alternative", Field::alternative}, {"argument", Field::argument}, {"arguments", Field::arguments},
      {"body", Field::body}, {"condition", Field::condition}, {"consequence", Field::consequence},
      {"constructor", Field::constructor}, {"finalizer", Field::finalizer}, {"function", Field::function},
      {"handler", Field::handler}, {"increment", Field::increment}, {"index", Field::index},
      {"initializer", Field::initializer}, {"key", Field::key}, {"label", Field::label}, {"left", Field::left},
      {"name", Field::name}, {"object", Field::object}, {"parameter", Field::parameter},
      {"parameters", Field::parameters}, {"property", Field::property}, {"right", Field::right},
      {"value", Field::value},
  };
  // clang-format on
  const auto found = table.find(name);
  return found == table.end() ? Field::none : found->second;
}

std::uint32_t line_of(TSNode node) { return ts_node_start_point(node).row + 1; }

[[noreturn]] void refuse_syntax(std::uint32_t line, const std::string& what) {
  throw Refusal("PLAN_SYNTAX", line, what + ". Write the plan as the body of a plain JavaScript function.");
}

[[noreturn]] void refuse_construct(TSNode node) {
  const std::string_view type = ts_node_type(node);
  const auto unsupported = [&](const char* message) {
    throw Refusal("PLAN_UNSUPPORTED", line_of(node), message);
  };
  if (type.starts_with("class"))
    unsupported("Classes are not supported. Use plain objects and helper functions.");
  if (type.starts_with("import") || type.starts_with("export")) {
    unsupported(
        "A plan has no modules. Write its statements directly, and reach everything else through run().");
  }
  if (type == "with_statement")
    unsupported("`with` is not supported. Write the object's name before each member.");
  if (among(type, "super meta_property"))
    unsupported("`super` and `new.target` are not supported. Use plain functions.");
  refuse_syntax(line_of(node), "This is not JavaScript that a plan can hold");
}

/// Owns a tree-sitter cursor.
struct Cursor {
  explicit Cursor(TSNode root) : raw(ts_tree_cursor_new(root)) {}
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() { ts_tree_cursor_delete(&raw); }

  [[nodiscard]] TSNode node() const { return ts_tree_cursor_current_node(&raw); }

  TSTreeCursor raw;
};

[[noreturn]] void refuse_first_error(TSNode root) {
  Cursor cursor(root);
  TSNode error = root;
  while (ts_tree_cursor_goto_first_child(&cursor.raw)) {
    while (!ts_node_has_error(cursor.node()) && ts_tree_cursor_goto_next_sibling(&cursor.raw)) {
    }
    if (!ts_node_has_error(cursor.node())) break;
    error = cursor.node();
  }
  if (ts_node_is_missing(error)) refuse_syntax(line_of(error), concat("Missing ", ts_node_type(error)));
  // When recovery gives up on the whole plan, the statements that parsed come first in the error.
  Cursor inside(error);
  for (bool more = ts_tree_cursor_goto_first_child(&inside.raw); more;
       more = ts_tree_cursor_goto_next_sibling(&inside.raw)) {
    const std::string_view type = ts_node_type(inside.node());
    if (!type.ends_with("statement") && !type.ends_with("declaration") && type != "comment") {
      refuse_syntax(line_of(inside.node()), "Syntax error");
    }
  }
  refuse_syntax(line_of(error), "Syntax error");
}

class Converter {
 public:
  Converter(std::string_view source, TSNode root, std::size_t depth_limit, std::deque<Node>& nodes)
      : source_(source), cursor_(root), depth_limit_(depth_limit), nodes_(nodes) {}

  /// Converts the node at the cursor. `depth` counts brackets, and `height` nodes.
  Node& convert(std::size_t depth, std::size_t height) {
    const TSNode raw = cursor_.node();
    const std::string_view type = ts_node_type(raw);
    if (among(type,
              "statement_block switch_body object array arguments parenthesized_expression "
              "template_substitution object_pattern array_pattern subscript_expression")) {
      ++depth;
    }
    if (depth > depth_limit_ || height > std::min(kGreatestHeight, 3 * depth_limit_ + 10)) {
      throw Refusal("LIMIT", line_of(raw),
                    concat("The plan nests more deeply than plan_depth (", std::to_string(depth_limit_),
                           " levels) allows. Split long expressions, and keep their parts in variables."));
    }
    if (among(type,
              "parenthesized_expression computed_property_name template_substitution else_clause "
              "finally_clause")) {
      Node& inner = unwrap(depth, height);
      inner.parenthesized |= type == "parenthesized_expression";
      inner.computed |= type == "computed_property_name";
      return inner;
    }
    const auto kind = kinds().find(type);
    if (kind == kinds().end()) refuse_construct(raw);
    Node& node = add(kind->second, raw);
    if (node.kind == Kind::unary && node.text.starts_with("await")) node.kind = Kind::await;
    node.shorthand = type.starts_with("shorthand");
    if (!node.is({Kind::string, Kind::regex})) convert_children(node, depth, height + 1);
    return node;
  }

 private:
  Node& add(Kind kind, TSNode raw) {
    Node& node = nodes_.emplace_back();
    node.kind = kind;
    node.text = source_.substr(ts_node_start_byte(raw), ts_node_end_byte(raw) - ts_node_start_byte(raw));
    node.line = line_of(raw);
    node.column = ts_node_start_point(raw).column + 1;
    return node;
  }

  Node& unwrap(std::size_t depth, std::size_t height) {
    ts_tree_cursor_goto_first_child(&cursor_.raw);
    while ((!ts_node_is_named(cursor_.node()) || ts_node_is_extra(cursor_.node())) &&
           ts_tree_cursor_goto_next_sibling(&cursor_.raw)) {
    }
    Node& inner = convert(depth, height + 1);
    ts_tree_cursor_goto_parent(&cursor_.raw);
    return inner;
  }

  void convert_children(Node& node, std::size_t depth, std::size_t height) {
    if (!ts_tree_cursor_goto_first_child(&cursor_.raw)) return;
    bool after_item = false;
    do {
      const TSNode raw = cursor_.node();
      const std::string_view type = ts_node_type(raw);
      const char* field_name = ts_tree_cursor_current_field_name(&cursor_.raw);
      const std::string_view field = field_name != nullptr ? field_name : "";
      if (ts_node_is_extra(raw) || type == "string_fragment" || type == "escape_sequence") continue;
      Node* child = nullptr;
      if (type == "optional_chain" || type == "?.") {
        node.optional = true;
      } else if (ts_node_is_named(raw)) {
        child = &convert(depth, height);
      } else if (type == "," && !after_item && node.is({Kind::array, Kind::array_pattern})) {
        child = &add(Kind::hole, raw);
      } else {
        note_token(node, type, field);
      }
      after_item = ts_node_is_named(raw);
      if (child == nullptr) continue;
      child->field = field_named(field);
      child->parent = &node;
      node.children.push_back(child);
    } while (ts_tree_cursor_goto_next_sibling(&cursor_.raw));
    ts_tree_cursor_goto_parent(&cursor_.raw);
  }

  static void note_token(Node& node, std::string_view token, std::string_view field) {
    if (token == "using") refuse_syntax(node.line, "`using` is not JavaScript that a plan can hold");
    if (field == "operator" && node.kind != Kind::await) {
      node.op = token;
    } else if (among(token, "var let const")) {
      (node.kind == Kind::for_each ? node.keyword : node.op) = token;
    }
    node.async |= token == "async" || (token == "await" && node.kind == Kind::for_each);
    node.generator |= token == "*" && (node.is_function() || node.kind == Kind::yield);
  }

  std::string_view source_;
  Cursor cursor_;
  std::size_t depth_limit_;
  std::deque<Node>& nodes_;
};

/// JavaScript reads CR and CRLF as LF, also inside templates. tree-sitter does not.
std::string with_line_feeds(std::string_view source) {
  std::string text;
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (source.substr(i, 2) != "\r\n") text += source[i] == '\r' ? '\n' : source[i];
  }
  return text;
}

struct Progress {
  int reports_left = kReportsAfterError;
  std::uint32_t first_error = 0;
};

const char* read_source(void* payload, std::uint32_t offset, TSPoint /*point*/, std::uint32_t* size) {
  const std::string& source = *static_cast<const std::string*>(payload);
  const std::size_t start = std::min<std::size_t>(offset, source.size());
  *size = static_cast<std::uint32_t>(source.size() - start);
  return source.data() + start;
}

bool should_give_up(TSParseState* state) {
  auto& progress = *static_cast<Progress*>(state->payload);
  if (progress.reports_left == kReportsAfterError) {
    if (!state->has_error) return false;
    progress.first_error = state->current_byte_offset;
  }
  return --progress.reports_left <= 0;
}

using Tree = std::unique_ptr<TSTree, void (*)(TSTree*)>;

Tree parse(std::string& text) {
  const std::unique_ptr<TSParser, void (*)(TSParser*)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), tree_sitter_javascript());
  Progress progress;
  Tree tree(
      ts_parser_parse_with_options(parser.get(), nullptr, {&text, read_source, TSInputEncodingUTF8, nullptr},
                                   {&progress, should_give_up}),
      ts_tree_delete);
  if (!tree) {
    const auto before = std::string_view(text).substr(0, progress.first_error);
    refuse_syntax(static_cast<std::uint32_t>(std::ranges::count(before, '\n')) + 1,
                  "Syntax error near this line");
  }
  const TSNode root = ts_tree_root_node(tree.get());
  if (ts_node_has_error(root)) refuse_first_error(root);
  return tree;
}

}  // namespace

Syntax::Syntax(std::string_view source, std::size_t depth_limit) : source_(with_line_feeds(source)) {
  std::string text = source_;
  // tree-sitter takes the `await` of `await [a][0]` for a name. `void` has the same grammar, and is no name.
  // Putting one right can bring out the next, in `await (await (a))`.
  std::string parsed;
  for (int round = 0; round < kMostParses && (round == 0 || parsed != text); ++round) {
    parsed = text;
    const Tree tree = parse(parsed);
    nodes_.clear();
    Converter(source_, ts_tree_root_node(tree.get()), depth_limit, nodes_).convert(0, 0);
    for (const Node& node : nodes_) {
      if (node.is_global("await")) text.replace(node.text.data() - source_.data(), node.text.size(), "void ");
    }
  }
}

}  // namespace coatcheck::plan
