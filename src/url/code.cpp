#include "url/code.hpp"

#include <cmark-gfm.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "url/markup.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::url {
namespace {

using text::none;
using Kind = Piece::Kind;

bool has(std::string_view text, std::string_view part) { return text.find(part) != none; }
bool has_fence(std::string_view text) { return has(text, "```") || has(text, "~~~"); }

/// Moves past the first line of `text`, and returns it without its line feed.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// A block that holds no other. It runs to the start of the next.
struct Leaf {
  enum class Type : std::uint8_t { words, fenced, indented, indented_in_list } type;
  std::size_t line;        ///< Its first, from 0.
  std::size_t code_lines;  ///< Without the fences.
};

Leaf code_leaf(cmark_node* node, std::size_t line) {
  const auto lines =
      static_cast<std::size_t>(std::ranges::count(std::string_view(cmark_node_get_literal(node)), '\n'));
  int length = 0;
  int offset = 0;
  char mark = 0;
  if (cmark_node_get_fenced(node, &length, &offset, &mark) != 0) return {Leaf::Type::fenced, line, lines};
  const bool alone = cmark_node_get_type(cmark_node_parent(node)) == CMARK_NODE_DOCUMENT &&
                     cmark_node_get_type(cmark_node_previous(node)) != CMARK_NODE_LIST;
  return {alone ? Leaf::Type::indented : Leaf::Type::indented_in_list, line, lines};
}

std::vector<Leaf> leaves_of(std::string_view markdown) {
  // Without tags no block is HTML, and without definitions each line of text is in a leaf.
  std::string plain(markdown);
  std::ranges::replace_if(plain, [](char c) { return c == '<' || c == '['; }, 'x');
  const std::unique_ptr<cmark_node, decltype(&cmark_node_free)> root(
      cmark_parse_document(plain.data(), plain.size(), CMARK_OPT_DEFAULT), cmark_node_free);
  const std::unique_ptr<cmark_iter, decltype(&cmark_iter_free)> walk(cmark_iter_new(root.get()),
                                                                     cmark_iter_free);
  std::vector<Leaf> leaves;
  while (cmark_iter_next(walk.get()) != CMARK_EVENT_DONE) {
    if (cmark_iter_get_event_type(walk.get()) != CMARK_EVENT_ENTER) continue;
    cmark_node* const node = cmark_iter_get_node(walk.get());
    const cmark_node_type type = cmark_node_get_type(node);
    const auto line = static_cast<std::size_t>(cmark_node_get_start_line(node) - 1);
    if (type == CMARK_NODE_CODE_BLOCK) leaves.push_back(code_leaf(node, line));
    if (type == CMARK_NODE_PARAGRAPH || type == CMARK_NODE_HEADING)
      leaves.push_back({Leaf::Type::words, line, 0});
  }
  return leaves;
}

/// A construct of some viewers that, once open, reads on through backticks and fences to its closing mark.
struct Extension {
  std::string_view opens;
  std::string_view closes;
  bool spans_blocks;
  bool is_maths;
};

constexpr auto extensions = std::to_array<Extension>({{"$$", "$$", true, true},
                                                      {"\\[", "\\]", true, true},
                                                      {"\\begin{", "\\end", true, true},
                                                      {":::", ":::", true, false},
                                                      {"$", "$", false, true},
                                                      {"\\(", "\\)", false, true},
                                                      {"[[", "]]", false, false}});

/// Whether a link's target or label may be open at the end of `prose`. Backticks mean nothing in those.
bool leaves_link_open(std::string_view prose) {
  for (std::size_t at = prose.find(']'); at != none && at + 1 < prose.size(); at = prose.find(']', at + 1)) {
    if (prose[at + 1] == ':') return true;
    if (!text::is_one_of(prose[at + 1], "([")) continue;
    const std::size_t end = prose.find_first_of("()[]\"'\\", at + 2);
    if (end == none || prose[end] != (prose[at + 1] == '(' ? ')' : ']')) return true;
  }
  const std::string word = text::lower(prose.substr(prose.find_last_of(" \t\n") + 1));
  return word.ends_with('\\') || has(word, "://") || has(word, "www.");  // A bare link runs to a blank.
}

/// Whether `block` starts a link's definition that a lax viewer could go on reading into the next line.
bool leaves_definition_open(std::string_view block) {
  const std::string_view words = trim_start(block, " \t>-+*.)0123456789");
  if (!words.starts_with('[')) return false;
  return !has(words, "]") || has(words, "]:") || has(words, "\\]");
}

bool has_table(std::string_view block) {
  while (!block.empty()) {
    const std::string_view line = take_line(block);
    if (has(line, "-") && line.find_first_not_of("-|:> \t") == none &&
        trim_end(line, "- \t").find_first_of("|:") != none)
      return true;
  }
  return false;
}

bool splits_cell(std::string_view code) {
  for (std::size_t at = code.find('|'); at != none; at = code.find('|', at + 1)) {
    if (!code.substr(0, at).ends_with('\\') || code.substr(0, at).ends_with("\\\\")) return true;
  }
  return false;
}

/// Where the run of exactly `ticks` backticks starts that closes a span on this line.
std::size_t closing_ticks(std::string_view text, std::size_t from, std::size_t ticks) {
  for (std::size_t at = text.find_first_of("`\n", from); at != none && text[at] == '`';) {
    const std::size_t end = std::min(text.find_first_not_of('`', at), text.size());
    if (end - at == ticks) return at;
    at = text.find_first_of("`\n", end);
  }
  return none;
}

class Splitter {
 public:
  explicit Splitter(std::string_view markdown) : rest_(markdown), has_footnotes_(has(markdown, "[^")) {
    if (markdown.starts_with("---") || markdown.starts_with("+++")) front_matter_ = markdown.substr(0, 3);
  }

  std::vector<Piece> split() && {
    const std::vector<Leaf> leaves = leaves_of(rest_);
    add(Kind::prose, take_lines(leaves.empty() ? none : leaves.front().line));
    for (std::size_t i = 0; i < leaves.size() && !lost_; ++i) {
      const Leaf& leaf = leaves[i];
      const std::string_view block =
          take_lines(i + 1 < leaves.size() ? leaves[i + 1].line - leaf.line : none);
      for (std::size_t e = 0; e < extensions.size(); ++e) open_[e] = open_[e] && extensions[e].spans_blocks;
      if (leaf.type == Leaf::Type::words) {
        add_words(block);
      } else if (leaf.type == Leaf::Type::fenced) {
        add_fenced(block, leaf.code_lines);
      } else {
        add_indented(block, leaf.type);
      }
      after_blank_ = trim_end(block, " \t").ends_with("\n\n");
      in_definition_ = !after_blank_ && (in_definition_ || leaves_definition_open(block));
    }
    add(Kind::disputed, rest_);
    return std::move(pieces_);
  }

 private:
  std::string_view take_lines(std::size_t count) {
    const std::string_view before = rest_;
    for (; count > 0 && !rest_.empty(); --count) take_line(rest_);
    return before.substr(0, before.size() - rest_.size());
  }

  void add(Kind kind, std::string_view text) {
    if (text.empty()) return;
    if (kind != Kind::code) note_openings(text);
    // If only some viewers see a fence here, they take all later code for prose and all prose for code.
    if (kind == Kind::disputed && has_fence(text)) lost_ = true;
    if (pieces_.empty() || pieces_.back().kind != kind) {
      const bool after_span =
          !pieces_.empty() && pieces_.back().kind == Kind::code && !pieces_.back().text.ends_with('\n');
      pieces_.push_back({kind, text, after_span});
    } else {
      pieces_.back().text = {pieces_.back().text.data(), pieces_.back().text.size() + text.size()};
    }
  }

  void note_openings(std::string_view prose) {
    for (std::size_t e = 0; e < extensions.size(); ++e)
      open_[e] = open_[e] || has(prose, extensions[e].opens);
  }

  /// Whether an extension that is open could end inside `code`, or act on it.
  [[nodiscard]] bool is_claimed(std::string_view code) const {
    for (std::size_t e = 0; e < extensions.size(); ++e) {
      if (!open_[e]) continue;
      if (has(code, extensions[e].closes) || (extensions[e].is_maths && has_loading_tex(code))) return true;
    }
    return !front_matter_.empty() && (has(code, front_matter_) || has(code, "\n..."));
  }

  void add_words(std::string_view block) {
    const bool is_table = has_table(block);
    std::size_t done = 0;
    std::size_t prose_start = 0;
    for (std::size_t at = block.find_first_of("`\\"); at != none; at = block.find_first_of("`\\", at)) {
      if (block[at] == '\\' && !block.substr(at + 1).starts_with('`')) {
        at += 2;
        continue;
      }
      const std::size_t start = std::min(block.find_first_not_of('`', at), block.size());
      const std::size_t end = start == at ? none : closing_ticks(block, start, start - at);
      const std::string_view prose = block.substr(prose_start, at - prose_start);
      const std::string_view code = block.substr(start, end - start);
      note_openings(prose);
      lost_ = lost_ || has(prose, "~~~");
      if (end == none || lost_ || leaves_link_open(prose) || is_claimed(code) ||
          (is_table && splits_cell(code))) {
        add(Kind::prose, block.substr(done, at - done));
        add(Kind::disputed, block.substr(at));
        return;
      }
      add(Kind::prose, block.substr(done, start - done));
      add(Kind::code, code);
      done = end;
      at = prose_start = end + (start - at);
    }
    lost_ = lost_ || has(block.substr(prose_start), "~~~");
    add(Kind::prose, block.substr(done));
  }

  void add_fenced(std::string_view block, std::size_t lines) {
    std::string_view rest = block;
    const std::string_view opening = take_line(rest);
    const std::size_t start = block.size() - rest.size();
    std::string margin(opening.substr(0, opening.find_first_of("`~")));
    const std::string_view marks = opening.substr(margin.size());
    const std::string_view fence = marks.substr(0, marks.find_first_not_of(marks.front()));
    std::ranges::replace_if(margin, [](char c) { return c != '>' && c != '\t'; }, ' ');

    // With every line behind the fence's own margin, it does not matter which list a viewer puts it in.
    const auto is_inside = [&](std::string_view line) {
      return line.starts_with(margin) || trim_end(line) == trim_end(margin);
    };
    const auto closes = [&](std::string_view line) { return trim_start(line, " \t>").starts_with(fence); };
    bool agreed = !in_definition_;
    for (; lines > 0 && agreed; --lines) {
      const std::string_view line = take_line(rest);
      agreed = is_inside(line) && !closes(line);
    }
    const std::string_view code = block.substr(start, block.size() - rest.size() - start);
    const std::string_view closing = take_line(rest);
    if (!agreed || !is_inside(closing) || !closes(closing) || is_claimed(code))
      return add(Kind::disputed, block);
    add(Kind::prose, block.substr(0, start));
    add(Kind::code, code);
    add(Kind::prose, block.substr(start + code.size()));
  }

  void add_indented(std::string_view block, Leaf::Type type) {
    const bool agreed = type == Leaf::Type::indented && after_blank_ && !has_footnotes_ &&
                        !has_fence(block) && !is_claimed(block);
    add(agreed ? Kind::code : Kind::disputed, block);
  }

  std::string_view rest_;
  std::string_view front_matter_;
  bool has_footnotes_;  ///< They go on in indented paragraphs.
  bool after_blank_ = true;
  bool in_definition_ = false;
  bool lost_ = false;  ///< Viewers may disagree on all that follows.
  std::array<bool, extensions.size()> open_{};
  std::vector<Piece> pieces_;
};

}  // namespace

std::vector<Piece> pieces_of(std::string_view markdown) { return Splitter(markdown).split(); }

}  // namespace coatcheck::url
