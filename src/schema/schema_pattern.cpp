#include "schema/schema_pattern.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace coatcheck {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view ascii_word = R"(\w)";
constexpr std::string_view any_word = R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control})";
constexpr std::string_view digits = "0123456789";

constexpr std::array<std::pair<std::string_view, std::string_view>, 14> posix_classes{
    {{"[:alnum:]", "0-9A-Za-z"},
     {"[:alpha:]", "A-Za-z"},
     {"[:ascii:]", R"(\x00-\x7f)"},
     {"[:blank:]", R"(\t )"},
     {"[:cntrl:]", R"(\x00-\x1f\x7f)"},
     {"[:digit:]", "0-9"},
     {"[:graph:]", "!-~"},
     {"[:lower:]", "a-z"},
     {"[:print:]", " -~"},
     {"[:punct:]", R"(!-\/:-@\[-`{-~)"},
     {"[:space:]", R"(\t-\r )"},
     {"[:upper:]", "A-Z"},
     {"[:word:]", "0-9A-Za-z_"},
     {"[:xdigit:]", "0-9A-Fa-f"}}};

/// Rust names a script alone, where JavaScript wants `Script=` before it.
constexpr std::array scripts{"Arabic",   "Armenian", "Bengali", "Common", "Cyrillic", "Devanagari",
                             "Georgian", "Greek",    "Han",     "Hangul", "Hebrew",   "Hiragana",
                             "Katakana", "Latin",    "Tamil",   "Thai"};

bool is_among(char c, std::string_view characters) { return characters.find(c) != none; }

/// Rewrites one pattern from left to right. What is wrong in every syntax stays wrong.
class Translator {
 public:
  /// `word` is what `\w` stands for within brackets.
  Translator(std::string_view pattern, std::string_view word) : rest_(pattern), word_(word) {}

  std::string translate() {
    while (!rest_.empty()) step();
    return out_ + std::string(groups_.back().flags.size(), ')');
  }

 private:
  struct Group {
    /// An opening such as `(?i:` for each `(?i)` so far, which lasts until the group ends.
    std::vector<std::string> flags;
    bool verbose = false;
  };

  bool take(std::string_view start) {
    const bool found = rest_.starts_with(start);
    if (found) rest_.remove_prefix(start.size());
    return found;
  }

  std::string next(std::size_t count = 1) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return std::string(taken);
  }

  /// The text up to `end`, which is passed over.
  std::string until(char end) {
    std::string taken = next(rest_.find(end));
    next();
    return taken;
  }

  [[nodiscard]] std::string word() const { return "[" + std::string(word_) + "]"; }

  void step() {
    if (groups_.back().verbose && is_among(rest_.front(), " \t\r\n#")) {
      if (next() == "#") until('\n');
    } else if (take("(?#")) {
      until(')');
    } else if (take("(?P=")) {
      out_ += "\\k<" + until(')') + ">";
    } else if (take("(")) {
      open_group();
    } else if (groups_.size() > 1 && take(")")) {
      out_.append(groups_.back().flags.size() + 1, ')');
      groups_.pop_back();
    } else if (take("|")) {
      out_.append(groups_.back().flags.size(), ')') += '|';
      for (const std::string& opening : groups_.back().flags) out_ += opening;
    } else if (take("[")) {
      out_ += bracket();
    } else if (take("\\")) {
      out_ += escape_outside();
    } else if (is_among(rest_.front(), "*+?{")) {
      out_ += repetition();
    } else {
      out_ += is_among(rest_.front(), "]}") ? "\\" + next() : next();
    }
  }

  void open_group() {
    Group group{.verbose = groups_.back().verbose};
    const std::size_t end = rest_.find_first_not_of("aimsuxLU-", 1);
    if (!rest_.starts_with('?') || end == none || !is_among(rest_[end], ":)")) {
      // An atomic group is read as a plain one, and a possessive repetition as a greedy one.
      out_ += take("?P<") ? "(?<" : take("?>") ? "(?:" : take("?") ? "(?" : "(";
      return groups_.push_back(group);
    }
    std::string flags = next(end);
    if (const std::size_t at = flags.find('x'); at != none) group.verbose = at < flags.find('-');
    if (flags.find('a') != none) word_ = ascii_word;
    std::erase_if(flags, [](char flag) { return is_among(flag, "auxLU"); });
    if (flags.ends_with('-')) flags.pop_back();
    const std::string opening = "(" + flags + ":";
    out_ += opening;
    if (next() == ":") return groups_.push_back(group);
    groups_.back().flags.push_back(opening);
    groups_.back().verbose = group.verbose;
  }

  std::string repetition() {
    std::string out = next();
    if (out == "{") {
      const std::size_t end = rest_.find_first_not_of(",0123456789");
      if (end == none || rest_[end] != '}' || !(is_among(rest_[0], digits) || end > 1)) return "\\{";
      if (rest_.starts_with(',')) out += '0';
      out += next(end + 1);
    }
    take("+");
    return out;
  }

  std::string escape_outside() {
    if (take("A")) return "(?<![^])";
    if (take("Z") || take("z")) return "(?![^])";
    if (word_ == ascii_word) return escape();
    if (take("w")) return word();
    if (take("W")) return "[^" + std::string(word_) + "]";
    const std::string edge = "(?<=" + word() + ")(?!" + word() + ")|(?<!" + word() + ")(?=" + word() + ")";
    if (take("b")) return "(?:" + edge + ")";
    return take("B") ? "(?!" + edge + ")" : escape();
  }

  /// What follows a backslash, and means the same within brackets and outside.
  std::string escape() {
    if (take("x{") || take("u{") || take("U{")) return "\\u{" + until('}') + "}";
    if (take("U")) return "\\u{" + next(8) + "}";
    if (take("a")) return "\\x07";
    if (take("-")) return "\\x2d";
    const std::string letter = next();
    if (letter == "p" || letter == "P") {
      const std::string name = take("{") ? until('}') : next();
      return "\\" + letter + (std::ranges::count(scripts, name) > 0 ? "{Script=" : "{") + name + "}";
    }
    const bool needless = !letter.empty() && (is_among(letter[0], "\t\n\r !\"#%&',:;<=>@_`~") ||
                                              static_cast<unsigned char>(letter[0]) >= 0x80);
    return needless ? letter : "\\" + letter;
  }

  [[nodiscard]] bool at_class() const {
    return rest_.size() > 1 && rest_[0] == '\\' && is_among(rest_[1], "dDsSwWpP");
  }

  std::string bracket() {
    const bool negated = take("^");
    std::string members;
    // In JavaScript, `[]` and `[^]` are whole.
    if (rest_.starts_with(']') && rest_.find(']', 1) < rest_.find('[')) members = "\\" + next();
    bool non_word = false;
    bool after_class = false;
    while (!rest_.empty() && !rest_.starts_with(']')) {
      const bool is_class = at_class();
      const auto posix =
          std::ranges::find_if(posix_classes, [&](const auto& row) { return take(row.first); });
      if (posix != posix_classes.end()) {
        members += posix->second;
      } else if (take("\\w")) {
        members += word_;
      } else if (word_ != ascii_word && take("\\W")) {
        non_word = true;
      } else if (take("-")) {
        members += after_class || at_class() ? "\\-" : "-";
      } else {
        members += take("\\") ? escape() : take("^") ? "\\^" : next();
      }
      after_class = is_class || posix != posix_classes.end();
    }
    if (!take("]")) return "[";
    if (!non_word) return (negated ? "[^" : "[") + members + "]";
    const std::string other_words = "(?![" + members + "])" + word();
    return negated ? "(?:" + other_words + ")" : "(?:(?!" + other_words + ")[^])";
  }

  std::string_view rest_;
  std::string_view word_;
  std::string out_;
  std::vector<Group> groups_{1};
};

}  // namespace

std::vector<std::string> readings_of(std::string_view pattern) {
  std::vector readings{Translator(pattern, ascii_word).translate(),
                       Translator(pattern, any_word).translate()};
  if (readings[0] == readings[1]) readings.pop_back();
  return readings;
}

}  // namespace coatcheck
