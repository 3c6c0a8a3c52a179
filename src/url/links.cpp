#include "url/links.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "url/normal.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::url {
namespace {

using text::none;
/// How many more links may start inside one, as in an archive's address. This bounds the work per byte.
constexpr int most_nested = 4;
/// Layers of escapes, as for HTML inside JSON.
constexpr int most_layers = 2;
/// How many times the size of a text its relative links may come to, since each repeats the page's URL.
constexpr std::size_t most_growth = 16;

bool ends_link(char c) { return static_cast<unsigned char>(c) <= ' ' || c == '<' || c == '>' || c == '"'; }

bool has_escapes(std::string_view text) { return text.find('&') != none || text.find('\\') != none; }

/// Where the link starts that the colon or dot at `mark` belongs to, if any.
std::size_t link_start(std::string_view text, std::size_t mark) {
  if (text[mark] == '.')
    return mark >= 3 && (text[mark - 1] | 0x20) == 'w' && is_www(text, mark) ? mark - 3 : none;
  const std::string_view before = text.substr(0, mark);
  const std::string_view after = text.substr(mark + 1);
  if (ends_with_word(before, "mailto")) return mark - 6;
  if (!after.starts_with("//") && !after.starts_with('\\') && !after.starts_with("&#")) return none;
  const std::string_view scheme = scheme_ending(before);
  return scheme.size() < 2 ? none : mark - scheme.size();
}

/// The longest that a link can be which starts `text`.
std::string_view longest_link(std::string_view text) {
  std::size_t end = 0;
  for (int links = 0; end < text.size() && !ends_link(text[end]); ++end) {
    const bool is_mark = text[end] == ':' || text[end] == '.';
    if (is_mark && link_start(text, end) != none && links++ > most_nested) break;
  }
  return text.substr(0, end);
}

/// The first closing bracket that nothing in `text` opened.
std::size_t unopened_bracket(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' || text[at] == '[' || text[at] == '{') ++depth;
    if ((text[at] == ')' || text[at] == ']' || text[at] == '}') && --depth < 0) return at;
  }
  return none;
}

/// Of a script whose words follow a link with no space between. Korean's particles do.
bool joins_on(char32_t c) { return text::is_unspaced(c) || (c >= U'가' && c <= U'힣'); }

/// Where other scripts may take over from a link.
struct ScriptEnds {
  std::size_t first_run = none;  ///< Of characters that join on.
  std::size_t last_run = none;
  std::size_t punctuation = none;
};

ScriptEnds script_ends(std::string_view link) {
  ScriptEnds ends;
  bool in_run = false;
  for (std::size_t at = 0; at < link.size() && ends.punctuation == none;) {
    const std::size_t start = at;
    const char32_t c = text::is_ascii(link[at]) ? static_cast<char32_t>(link[at++]) : text::next(link, at);
    const bool joins = c >= 0x80 && joins_on(c);
    if (c >= 0x80 && !text::is_word(c)) ends.punctuation = start;
    if (joins && !in_run) ends.last_run = start;
    ends.first_run = std::min(ends.first_run, ends.last_run);
    in_run = joins;
  }
  return ends;
}

/// Adds `link` cut at each place where the text around it may take over.
void add_endings(std::string_view link, std::vector<std::string_view>& readings) {
  link = longest_link(link);
  const auto [first_run, last_run, punctuation] = script_ends(link);
  for (const std::size_t end : {link.size(), unopened_bracket(link), link.find_first_of("'`|\\"),
                                link.find(','), link.find_first_of(";["), first_run, last_run, punctuation}) {
    std::string_view reading = link.substr(0, end);
    for (int marks = 0; marks <= most_closing_marks && std::ranges::count(readings, reading) == 0; ++marks) {
      readings.push_back(reading);
      reading = less_closing_mark(reading);
    }
  }
}

class Finder {
 public:
  Finder(std::string_view text, std::string_view page_url, const LinkSink& sink)
      : text_(text), page_url_(page_url), sink_(sink) {}

  void run() {
    // One pass for each mark, since the library finds a single byte fastest.
    for_each('=', [this](std::size_t at) { attribute(at); });
    for_each(']', [this](std::size_t at) { markdown_target(at); });
    for_each(':', [this](std::size_t at) {
      if (text_.substr(0, at).ends_with("/url")) snapshot_link(at);
      const std::size_t start = link_start(text_, at);
      if (start != none && !std::ranges::binary_search(in_attributes_, start)) in_prose(start);
    });
    for_each('.', [this](std::size_t at) {
      if (const std::size_t start = link_start(text_, at); start != none) in_prose(start);
    });
    // A field that is one URL may have any scheme, or be a path.
    if (text_.size() > longest_made_url || std::ranges::any_of(text_, ends_link)) return;
    if (has_scheme(text_) && link_start(text_, text_.find(':')) != 0) in_prose(0);
    if (text_.starts_with('/')) target(text_);
  }

 private:
  template <typename Action>
  void for_each(char mark, Action action) {
    for (std::size_t at = text_.find(mark); at != none; at = text_.find(mark, at + 1)) action(at);
  }

  void in_prose(std::size_t start) {
    std::string_view link = longest_link(text_.substr(start));
    readings_.clear();
    add_endings(link, readings_);
    std::array<std::string, most_layers> layers;
    for (std::string& layer : layers) {
      if (!has_escapes(link)) break;
      link = layer = unescape(link);
      add_endings(link, readings_);
    }
    sink_({readings_});
  }

  /// `href="…"` and the like, whose ends are certain. Inside JSON a backslash precedes the quotes.
  void attribute(std::size_t equals) {
    const std::string_view before = trim_end(text_.substr(0, equals));
    if (!ends_with_word(before, "href") && !ends_with_word(before, "src") &&
        !ends_with_word(before, "action"))
      return;
    std::string_view value = trim_start(text_.substr(equals + 1));
    const bool in_json = value.starts_with('\\');
    if (in_json) value.remove_prefix(1);
    if (value.starts_with('"') || value.starts_with('\'')) {
      value = value.substr(1, value.find(value[0], 1) - 1);
      if (in_json && value.ends_with('\\')) value.remove_suffix(1);
      in_attributes_.push_back(static_cast<std::size_t>(value.data() - text_.data()));
    } else {
      if (equals < skip_until_) return;
      value = value.substr(0, value.find_first_of(" \t\r\n<>"));
      skip_until_ = equals + value.size();
    }
    const bool is_own = in_json ? target(unescape(value)) : target(value);
    if (is_own && ends_with_word(before, "<base href"))
      page_ = Page(resolve(value).value_or(std::string(value)));
  }

  /// `[text](target)` and `[label]: target`.
  void markdown_target(std::size_t bracket) {
    std::string_view rest = text_.substr(bracket + 1);
    if (!rest.starts_with('(') && !rest.starts_with(": ")) return;
    const bool is_definition = rest[0] == ':';
    rest.remove_prefix(std::min(rest.find_first_not_of(' ', 1), rest.size()));
    const bool angled = rest.starts_with('<');
    if (angled) rest.remove_prefix(1);
    std::size_t end = 0;
    while (end < rest.size() && !rest.substr(end).starts_with("](") &&
           (!ends_link(rest[end]) || (angled && rest[end] == ' ')))
      ++end;
    if (rest.substr(end).starts_with(']') && unopened_bracket(rest.substr(0, end)) == none) return;
    const std::string_view link = rest.substr(0, std::min(end, unopened_bracket(rest.substr(0, end))));
    // Prose such as "[1]: Smith" is no link.
    if (!is_definition || less_closing_marks(link).find_first_of("/.#") != none) target(link);
  }

  /// `- /url: target`, in a browser's snapshot of a page.
  void snapshot_link(std::size_t colon) {
    if (!text_.substr(0, colon).ends_with("- /url")) return;
    const std::string_view rest = trim_start(text_.substr(colon + 1), " \"'");
    const std::string_view link = trim_end(rest.substr(0, rest.find_first_of(" \r\n")), "\"'");
    if (!link.empty()) target(link);
  }

  /// Reports a link whose ends are certain, and returns what the sink does.
  bool target(std::string_view link) {
    if (link.starts_with("data:") && link.size() > longest_made_url) return false;  // An inline image.
    std::string unescaped;
    if (has_escapes(link)) link = unescaped = unescape(link);
    while (!link.empty() && static_cast<unsigned char>(link[0]) <= ' ')
      link.remove_prefix(1);  // As parsers do.
    link = trim_end(link);
    std::string_view stem = less_closing_marks(longest_link(link));
    if (stem.size() < 2) stem = link;
    if (has_scheme(link)) return sink_({{&link, 1}, stem});
    readings_.clear();
    const auto absolute = resolve(link);
    if (absolute || link.starts_with("//"))
      readings_.push_back(absolute ? std::string_view(*absolute) : link);
    return sink_({readings_, stem});
  }

  std::optional<std::string> resolve(std::string_view link) {
    if (resolved_bytes_ > most_growth * text_.size() + longest_made_url) return std::nullopt;
    if (!page_) page_.emplace(page_url_);
    auto absolute = page_->resolve(link);
    if (absolute) resolved_bytes_ += absolute->size();
    return absolute;
  }

  std::string_view text_;
  std::string_view page_url_;
  std::optional<Page> page_;
  std::size_t resolved_bytes_ = 0;
  const LinkSink& sink_;
  std::vector<std::string_view> readings_;
  std::vector<std::size_t> in_attributes_;  ///< Where quoted values start, in order.
  std::size_t skip_until_ = 0;              ///< The end of the last unquoted value.
};

}  // namespace

void find_links(std::string_view text, std::string_view page_url, const LinkSink& sink) {
  Finder(text, page_url, sink).run();
}

}  // namespace coatcheck::url
