#include "guard/shell.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <utility>

#include "guard/bash_tree.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

constexpr int most_depth = 200;
/// Loops and variables repeat text. This many bytes of repeats are read, and then values count as computed.
constexpr std::size_t most_repeated = 1 << 16;

enum class Quoting : std::uint8_t { bare, quoted, document };

/// Stands for a blank out of a variable that is not quoted, at which Bash parts the word.
constexpr char split = '\0';

/// `$(cat <<'END' … END)` is the usual way to quote a long text.
bool only_quotes(const SimpleCommand& command) {
  return command.words.size() == 1 && command.words[0].text == "cat" && command.documents.size() == 1 &&
         command.documents[0].is_literal() && command.settings.empty() && command.inputs.empty() &&
         command.outputs.empty();
}

class ScriptWalk {
 public:
  explicit ScriptWalk(std::string_view source) : source_(source) {}

  Script run(TSNode root) && {
    statement(root, {});
    return std::move(script_);
  }

 private:
  /// Counts one level of nesting while it lives.
  struct Level {
    explicit Level(ScriptWalk& walk) : depth(++walk.depth_) { walk.script_.is_whole &= depth <= most_depth; }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth; }
    int& depth;
  };

  [[nodiscard]] std::string_view between(std::uint32_t start, std::uint32_t end) const {
    return source_.substr(start, std::max(start, end) - start);
  }
  [[nodiscard]] std::string_view written(TSNode node) const {
    return between(ts_node_start_byte(node), ts_node_end_byte(node));
  }
  [[nodiscard]] std::size_t next_index() const { return script_.commands.size(); }
  [[nodiscard]] bool may_repeat(std::size_t bytes) { return (repeated_ += bytes) <= most_repeated; }

  void statement(TSNode node, Nodes redirects) {
    const Level level(*this);
    if (!script_.is_whole) return;
    const std::string_view type = type_of(node);
    Nodes parts = children_of(node);
    if (type == "comment") return comment(node);
    if (type == "command") return command(parts, redirects, next_index());
    if (type == "redirected_statement" && !is_redirect(parts.front())) {
      redirects.insert(redirects.begin(), parts.begin() + 1, parts.end());
      return statement(parts.front(), std::move(redirects));
    }
    if (text::is_listed(type, "list pipeline negated_command")) return chain(parts, redirects);

    const std::size_t first = next_index();
    if (type == "function_definition") script_.is_plain = false;
    if (type == "for_statement") {
      loop(parts);
    } else if (type == "variable_assignment") {
      use(assignment(node), first);
    } else if (is_redirect(node)) {
      redirects.push_back(node);
    } else if (parts.empty() || is_expansion(node) || text::is_listed(type, "string concatenation")) {
      if (ts_node_is_named(node)) use(word(node), first);
    } else {
      const int branches = text::is_listed(type, "program declaration_command") ? 0 : 1;
      branches_ += branches;
      for (const TSNode part : parts) statement(part, {});
      branches_ -= branches;
    }
    if (redirects.empty()) return;
    if (std::ranges::any_of(redirects, [this](TSNode each) { return written(each).starts_with('<'); }))
      pipe_into(first);
    command({}, redirects, first);
  }

  void comment(TSNode node) {
    const std::uint32_t start = ts_node_start_byte(node);
    // Bash starts a comment only at the start of a word.
    if (start > 0 && !text::is_one_of(source_[start - 1], " \t\n;")) script_.is_whole = false;
    if (start > 1 && source_[start - 2] == '\\') script_.is_whole = false;
    script_.comments.emplace_back(written(node));
  }

  /// The grammar puts a redirection on a whole list or pipeline, and Bash puts it on the last command.
  void chain(std::span<const TSNode> parts, const Nodes& redirects) {
    const std::size_t first = next_index();
    bool is_fed = false;
    int branches = 0;
    for (const TSNode& part : parts) {
      const std::size_t start = next_index();
      is_fed = is_fed || text::is_listed(type_of(part), "| |&");
      if (type_of(part) == "||") branches = 1;
      branches_ += branches;
      statement(part, &part == &parts.back() ? redirects : Nodes());
      branches_ -= branches;
      if (is_fed) feed(first, start);
    }
  }

  void pipe_into(std::size_t start) {
    for (SimpleCommand& each : std::span(script_.commands).subspan(start)) each.piped = true;
  }

  /// The commands from `start` on read what those from `first` on print.
  void feed(std::size_t first, std::size_t start) {
    pipe_into(start);
    for (SimpleCommand& each : std::span(script_.commands).subspan(start))
      each.fed_from = std::min(each.fed_from, first);
  }

  void use(Word word, std::size_t first) {
    script_.commands.push_back({.settings = {std::move(word)}, .fed_from = first});
  }

  void loop(const Nodes& parts) {
    const std::string name(written(parts.at(1)));
    std::vector<Word> values;
    for (const TSNode part : std::span(parts).subspan(2, parts.size() - 3)) {
      if (!ts_node_is_named(part)) continue;
      const std::size_t first = next_index();
      use(values.emplace_back(word(part)), first);
    }
    if (values.empty() || !may_repeat((values.size() - 1) * written(parts.back()).size()))
      values = {{.text = "$" + name, .computed = true}};
    for (Word& value : values) {
      variables_[name] = std::move(value);
      statement(parts.back(), {});
    }
  }

  Word assignment(TSNode node) {
    const Nodes parts = children_of(node);
    const std::string name(word(parts.front()).text);
    Word value = parts.size() > 2 ? word(parts.back()) : Word();
    const auto [known, is_new] = variables_.insert_or_assign(name, value);
    // After a branch, nobody knows which of two values it has.
    if ((!is_new && branches_ > 0) || written(parts.at(1)) != "=")
      known->second = {.text = "$" + name, .computed = true};
    value.text.insert(0, name + "=");
    return value;
  }

  void command(const Nodes& parts, const Nodes& redirects, std::size_t first) {
    SimpleCommand made{.fed_from = first};
    const std::size_t processes = processes_;
    Nodes following;
    word_end_ = 0;
    for (const Nodes* nodes : {&parts, &redirects}) {
      for (const TSNode part : *nodes) {
        if (is_redirect(part)) {
          redirect(part, made, following);
        } else if (type_of(part) == "variable_assignment") {
          // It holds for this program alone, and not yet for its arguments.
          const Nodes sides = children_of(part);
          Word& setting = made.settings.emplace_back(word(sides.back()));
          setting.text.insert(0, word(sides.front()).text + (sides.size() > 2 ? "=" : ""));
        } else {
          add_word(part, made.words);
        }
      }
    }
    made.feeds_process = processes != processes_;
    if (!made.words.empty() && text::is_listed(made.words[0].text, "read mapfile readarray")) {
      for (const Word& name : made.words) variables_[name.text] = {.text = "$" + name.text, .computed = true};
    }
    script_.commands.push_back(std::move(made));
    for (const TSNode rest : following) {
      const std::size_t start = next_index();
      statement(rest, {});
      if (type_of(rest) == "pipeline") feed(first, start);
    }
  }

  /// The grammar sometimes parts one word in two, or takes the next line for more arguments.
  void add_word(TSNode node, std::vector<Word>& words) {
    if (type_of(node) == "comment") return comment(node);
    std::string_view gap = words.empty() ? " " : between(word_end_, ts_node_start_byte(node));
    while (gap.starts_with("\\\n")) gap.remove_prefix(2);
    for (std::size_t at = 0; at < gap.size(); ++at) {
      if (gap[at] == '\n' && (at == 0 || gap[at - 1] != '\\')) script_.is_whole = false;
      if (gap[at] == '\\' && !gap.substr(at).starts_with("\\\n")) script_.is_whole = false;
    }
    if (!gap.empty()) words.emplace_back();
    append(node, words.back());
    if (words.back().text.find(split) != std::string::npos) {
      const Word whole = std::move(words.back());
      words.pop_back();
      for (std::size_t start = 0, end = 0; start <= whole.text.size(); start = end + 1) {
        end = std::min(whole.text.find(split, start), whole.text.size());
        words.push_back({whole.text.substr(start, end - start), whole.inherited, whole.computed});
      }
    }
    word_end_ = ts_node_end_byte(node);
  }

  /// `following` gets the statements that stand between `<<END` and its text.
  void redirect(TSNode node, SimpleCommand& made, Nodes& following) {
    if (!ends_as_parsed(node, source_)) script_.is_whole = false;
    std::vector<Word>* targets = nullptr;
    bool is_quoted = false;
    bool statement_follows = false;
    for (const TSNode part : children_of(node)) {
      const std::string_view type = type_of(part);
      if (type == "heredoc_start") {
        is_quoted = written(part).find_first_of("'\"\\") != std::string_view::npos;
      } else if (type == "heredoc_body") {
        Word body{.text = std::string(is_quoted ? written(part) : "")};
        if (!is_quoted) append_parts(part, 0, Quoting::document, body);
        made.documents.push_back(std::move(body));
      } else if (is_redirect(part)) {
        redirect(part, made, following);
      } else if (!ts_node_is_named(part)) {
        statement_follows = text::is_listed(type, "&& ||");
        if (type == "<<<") targets = &made.documents;
        if (type == "<" || type == "<&") targets = &made.inputs;
        if (type.find('>') != std::string_view::npos) targets = &made.outputs;
      } else if (type == "pipeline" || std::exchange(statement_follows, false)) {
        following.push_back(part);
      } else if (targets != nullptr) {
        add_word(part, *std::exchange(targets, nullptr));
        last_target_ = word_end_;
      } else if (type != "file_descriptor" && type != "heredoc_end") {
        if (last_target_ == ts_node_start_byte(part)) script_.is_whole = false;
        add_word(part, made.words);
      }
    }
  }

  Word word(TSNode node) {
    Word made;
    append(node, made);
    std::ranges::replace(made.text, split, ' ');
    return made;
  }

  void append(TSNode node, Word& word) {
    const Level level(*this);
    if (!script_.is_whole) return;
    const std::string_view type = type_of(node);
    const std::string_view text = written(node);
    if (is_expansion(node)) {
      const std::size_t start = word.text.size();
      expand(node, word);
      if (!word.computed)
        std::replace_if(word.text.begin() + static_cast<std::ptrdiff_t>(start), word.text.end(),
                        text::is_blank, split);
    } else if (type == "raw_string") {
      word.text += text.substr(1, text.size() - 2);
    } else if (type == "ansi_c_string") {
      word.text += text.substr(2, text.size() - 3);
      word.computed = true;
    } else if (type == "string") {
      append_parts(node, 1, Quoting::quoted, word);
    } else if (const Nodes parts = children_of(node); parts.empty()) {
      append_literal(text, Quoting::bare, word);
    } else {
      word.computed |= !text::is_listed(type, "concatenation command_name");
      const bool has_comma = text.find(',') != std::string_view::npos;
      for (const TSNode part : parts) {
        word.computed |= has_comma && written(part) == "{";  // As in `{a,b}`.
        append(part, word);
        if (type == "array") word.text += ' ';
      }
    }
  }

  /// The text of `node`, less `margin` bytes at each end, in which only expansions are special.
  void append_parts(TSNode node, std::uint32_t margin, Quoting quoting, Word& word) {
    std::uint32_t done = ts_node_start_byte(node) + margin;
    for (const TSNode part : children_of(node)) {
      if (!is_expansion(part)) continue;
      // The grammar counts the white space before an expansion as a part of it.
      const auto blanks = static_cast<std::uint32_t>(written(part).find_first_not_of(" \t\n"));
      append_literal(between(done, ts_node_start_byte(part) + blanks), quoting, word);
      expand(part, word);
      done = ts_node_end_byte(part);
    }
    append_literal(between(done, ts_node_end_byte(node) - margin), quoting, word);
  }

  void append_literal(std::string_view text, Quoting quoting, Word& word) {
    const std::string_view escapable = quoting == Quoting::quoted ? "$`\\\n\"" : "$`\\\n";
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char next = at + 1 < text.size() ? text[at + 1] : ' ';
      if (text[at] == '\\' && at + 1 < text.size() &&
          (quoting == Quoting::bare || text::is_one_of(next, escapable))) {
        if (text[++at] != '\n') word.text += next;
        continue;
      }
      // What the grammar took for plain text and Bash would not.
      if (text[at] == '`' || (text[at] == '$' && next == '(') ||
          (text[at] == '\n' && quoting == Quoting::bare))
        script_.is_whole = false;
      word.computed |= text[at] == '$' && (text::is_alphanumeric(next) || text::is_one_of(next, "{_"));
      word.text += text[at];
    }
  }

  void expand(TSNode node, Word& word) {
    const std::string_view text = written(node).substr(written(node).find_first_not_of(" \t\n"));
    std::string_view name = text.substr(1);
    if (name.starts_with('{')) name = name.substr(1, name.size() - 2);
    if (name == "_") script_.is_plain = false;
    const bool is_variable =
        text.starts_with('$') && !name.empty() && !text::is_digit(name[0]) &&
        std::ranges::all_of(name, [](char c) { return text::is_alphanumeric(c) || c == '_'; });
    const auto known = is_variable ? variables_.find(std::string(name)) : variables_.end();
    if (known != variables_.end() && may_repeat(known->second.text.size())) {
      word.text += known->second.text;
      word.inherited |= known->second.inherited;
      word.computed |= known->second.computed;
      return;
    }
    if (is_variable && known == variables_.end()) {
      word.text += text;
      word.inherited = true;
      return;
    }
    if (text.starts_with(">(")) ++processes_;
    const bool runs = type_of(node).ends_with("_substitution");
    const std::size_t first = next_index();
    const std::uint32_t word_end = word_end_;
    ++branches_;
    for (const TSNode part : children_of(node)) {
      if (runs) statement(part, {});
      if (!runs && ts_node_is_named(part)) (void)this->word(part);
    }
    --branches_;
    word_end_ = word_end;
    if (text.starts_with("$(") && next_index() == first + 1 && only_quotes(script_.commands.back())) {
      word.text += url::trim_end(script_.commands.back().documents[0].text, "\n");
      script_.commands.pop_back();
      return;
    }
    // The commands inside are listed by themselves.
    word.text += runs ? "$(…)" : text;
    word.computed = true;
  }

  std::string_view source_;
  Script script_;
  std::map<std::string, Word> variables_;
  std::size_t repeated_ = 0;
  std::size_t processes_ = 0;      ///< How many `>(…)` were met.
  std::uint32_t word_end_ = 0;     ///< Of the current command's last word.
  std::uint32_t last_target_ = 0;  ///< The end of the last redirection's file.
  int depth_ = 0;
  int branches_ = 0;  ///< How many constructs around the current statement may keep it from running.
};

}  // namespace

Script parse_script(std::string_view text) {
  const Tree tree = parse_bash(text);
  if (!tree || text.find(split) != text.npos) return {.is_whole = false};
  return ScriptWalk(text).run(ts_tree_root_node(tree.get()));
}

}  // namespace coatcheck::guard
