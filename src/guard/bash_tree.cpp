#include "guard/bash_tree.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

#include "url/syntax.hpp"
#include "url/text.hpp"

extern "C" const TSLanguage* tree_sitter_bash();

namespace coatcheck::guard {
namespace {

using text::none;
constexpr std::size_t longest_script = 1 << 20;

/// The lexer reads a here-document's line again for each expansion in it, which could take quadratic time.
/// So it gets small pieces, and only so many.
struct Source {
  static constexpr std::size_t piece = 64;

  std::string_view text;
  std::size_t reads_left = text.size() / 2 + 20'000;
};

const char* read_source(void* payload, std::uint32_t index, TSPoint /*position*/, std::uint32_t* length) {
  Source& source = *static_cast<Source*>(payload);
  const std::string_view rest = source.text.substr(std::min<std::size_t>(index, source.text.size()));
  if (source.reads_left > 0) --source.reads_left;
  *length = static_cast<std::uint32_t>(source.reads_left == 0 ? 0 : std::min(rest.size(), Source::piece));
  return rest.data();
}

}  // namespace

Tree parse_bash(std::string_view text) {
  if (text.size() > longest_script) return {nullptr, ts_tree_delete};
  const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), tree_sitter_bash());
  // Recovering from an error can take quadratic time, and the tree would be of no use.
  const auto gives_up = [](TSParseState* state) { return state->has_error; };
  Source source{text};
  Tree tree(
      ts_parser_parse_with_options(parser.get(), nullptr,
                                   {&source, read_source, TSInputEncodingUTF8, nullptr}, {nullptr, gives_up}),
      ts_tree_delete);
  if (!tree || source.reads_left == 0 || ts_node_has_error(ts_tree_root_node(tree.get())))
    return {nullptr, ts_tree_delete};
  return tree;
}

std::string_view type_of(TSNode node) { return ts_node_type(node); }
bool is_redirect(TSNode node) { return type_of(node).ends_with("_redirect"); }
bool is_expansion(TSNode node) {
  return type_of(node).ends_with("expansion") || type_of(node).ends_with("_substitution");
}

Nodes children_of(TSNode node) {
  Nodes children;
  children.reserve(ts_node_child_count(node));
  TSTreeCursor cursor = ts_tree_cursor_new(node);
  for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
       more = ts_tree_cursor_goto_next_sibling(&cursor)) {
    children.push_back(ts_tree_cursor_current_node(&cursor));
  }
  ts_tree_cursor_delete(&cursor);
  return children;
}

bool ends_as_parsed(TSNode redirect, std::string_view source) {
  const Nodes parts = children_of(redirect);
  const auto start = std::ranges::find(parts, "heredoc_start", type_of);
  if (start == parts.end()) return true;
  std::string_view word =
      source.substr(ts_node_start_byte(*start), ts_node_end_byte(*start) - ts_node_start_byte(*start));
  if (word.size() > 2 && word.front() == word.back() && (word[0] == '"' || word[0] == '\'')) {
    word = word.substr(1, word.size() - 2);
  } else if (word.starts_with('\\')) {
    word.remove_prefix(1);
  }
  if (word.empty() || word.find_first_of("'\"\\;&|<>()$`") != none) return false;
  const bool has_tabs = std::ranges::find(parts, "<<-", type_of) != parts.end();
  const std::size_t end = ts_node_end_byte(parts.back());
  for (std::size_t at = source.find('\n', ts_node_end_byte(*start)); at < end;) {
    const std::size_t next = std::min(source.find('\n', at + 1), source.size());
    const std::string_view line = source.substr(at + 1, next - at - 1);
    if (url::trim_start(line, has_tabs ? "\t" : "") == word) return next == end;
    // In a document that is not quoted, Bash joins such a line to the next, and may find the end in the two.
    if (line.ends_with('\\') && word.starts_with(url::trim_start(line.substr(0, line.size() - 1), "\t")))
      return false;
    at = next;
  }
  return false;
}

}  // namespace coatcheck::guard
