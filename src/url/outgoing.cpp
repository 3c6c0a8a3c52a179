#include "url/outgoing.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::url {
namespace {

using text::none;

/// `find_first_of` for a search that only moves forward. It is many times faster where marks are rare.
class Marks {
 public:
  /// At most four `marks`.
  Marks(std::string_view text, std::string_view marks) : text_(text) {
    for (std::size_t i = 0; i < next_.size(); ++i) next_[i] = i < marks.size() ? text.find(marks[i]) : none;
  }

  std::size_t from(std::size_t at) {
    for (std::size_t& next : next_) {
      if (next < at) next = text_.find(text_[next], at);
    }
    return std::ranges::min(next_);
  }

 private:
  std::string_view text_;
  std::array<std::size_t, 4> next_;  ///< Where each mark is.
};

bool is_slash(char c) { return c == '/' || c == '\\'; }

bool opens_attribute(std::string_view before) {
  before = trim_end(before);
  if (!before.ends_with('=')) return false;
  before = trim_end(before.substr(0, before.size() - 1));
  return std::ranges::any_of(std::array{"href", "src", "srcset", "action", "background", "poster"},
                             [before](const char* name) { return ends_with_word(before, name); });
}

bool opens_target(std::string_view before) {
  before = trim_end(before, " \t\r\n<>");
  return before.ends_with("](") || before.ends_with("]:");
}

/// Whether the slash at `at` starts a URL that takes its scheme from the page that shows it.
bool starts_with_slashes(std::string_view text, std::size_t at) {
  if (at + 2 >= text.size() || !is_slash(text[at + 1]) || text::is_blank(text[at + 2])) return false;
  if (at > 0 && (text::is_alphanumeric(text[at - 1]) || is_slash(text[at - 1]))) return false;
  const std::string_view before = trim_end(text.substr(0, at), " \t\r\n<>\"'");
  if (opens_target(before) || opens_attribute(before)) return true;
  // Elsewhere it may be a comment in code, so a dotted name must follow.
  if (!text.substr(at).starts_with("//")) return false;
  std::size_t end = at + 2;
  while (end < text.size() && (is_of_label(text[end]) || text::is_one_of(text[end], "@%"))) ++end;
  return end > at + 2 && end + 1 < text.size() && text[end] == '.' && is_of_label(text[end + 1]);
}

/// Where the host starts whose label "www" is at `at`. Labels in front of it leave too, through DNS.
std::size_t host_start(std::string_view text, std::size_t at) {
  if (at < 2 || !text::is_one_of(text[at - 1], ".-") || !text::is_alphanumeric(text[at - 2])) return at;
  while (at > 0 && (text::is_alphanumeric(text[at - 1]) || text::is_one_of(text[at - 1], ".-"))) --at;
  return at;
}

/// Whether a scheme names no place, as in `use https:// here` or `"https:"`, by what is around it.
bool only_mentions(char before, std::string_view after) {
  const auto is_over = [](std::string_view rest) { return rest.empty() || text::is_blank(rest[0]); };
  if (is_over(trim_start(after, "/"))) return true;
  if (text::is_one_of(after[0], "\"'`")) return after[0] == before;
  return text::is_one_of(after[0], ",)") && is_over(after.substr(1));
}

/// Where the URL starts that the dot, slash or colon at `mark` gives away, if any.
std::size_t url_start(std::string_view text, std::size_t mark) {
  if (text[mark] == '.') return is_www(text, mark) ? host_start(text, mark - 3) : none;
  if (is_slash(text[mark])) return starts_with_slashes(text, mark) ? mark : none;
  const std::string_view scheme = scheme_ending(text.substr(0, mark));
  const std::string_view after = text.substr(mark + 1);
  const std::size_t start = mark - scheme.size();
  // Parsers need no slashes after these schemes. A Markdown link may have any, but "]:" is common in logs.
  const std::string name = text::lower(scheme);
  const std::string_view before = trim_end(text.substr(0, start), " \t\r\n<>");
  const bool is_url =
      after.starts_with("//") || text::is_listed(name, "http https ftp ws wss mailto") ||
      before.ends_with("](") ||
      (before.ends_with("]:") && text::is_listed(name, "javascript vbscript data file sms tel intent"));
  return is_url && !scheme.empty() && !only_mentions(start > 0 ? text[start - 1] : ' ', after) ? start : none;
}

/// Whether `text` goes on, as in `[https://a](https://a)`, with a URL that is judged by itself.
bool starts_link_target(std::string_view text) {
  return text.starts_with("](https://") || text.starts_with("](http://");
}

/// The URL that starts at `start`.
std::string_view read_url(std::string_view text, std::size_t start, Place place) {
  const char quote = start > 0 && text::is_one_of(text[start - 1], "\"'`") ? text[start - 1] : ' ';
  const std::string_view rest = text.substr(start);
  // White space does not end an HTML attribute.
  if (quote != ' ' && opens_attribute(text.substr(0, start - 1))) {
    if (const std::size_t end = rest.find(quote); end != none) return rest.substr(0, end);
  }
  const auto ends_at = [&](std::size_t at) {
    if (text::is_blank(rest[at]) || rest[at] == '<' || rest[at] == '>') return true;
    if (rest[at] != quote) return starts_link_target(rest.substr(at));
    // A shell joins what follows a closing quote to the same word.
    return place == Place::prose || at + 1 == rest.size() ||
           text::is_one_of(rest[at + 1], " \t\r\n;|&<>),]}");
  };
  std::size_t end = 0;
  while (end < rest.size() && !ends_at(end)) ++end;
  return less_closing_marks(rest.substr(0, end));
}

std::vector<std::string_view> plain_urls(std::string_view text, Place place) {
  std::vector<std::string_view> urls;
  Marks marks(text, ".:/\\");
  for (std::size_t mark = marks.from(0), done = 0; mark != none;
       mark = marks.from(std::max(mark + 1, done))) {
    const std::size_t start = url_start(text, mark);
    if (start == none) continue;
    urls.push_back(read_url(text, std::max(start, done), place));
    done = std::max(start, done) + urls.back().size();
  }
  return urls;
}

/// Adds each word of `gap` that a viewer would unescape into a URL.
void add_escaped_urls(std::string_view gap, std::vector<std::string_view>& urls) {
  Marks escapes(gap, "&\\");
  for (std::size_t at = escapes.from(0); at != none;) {
    const std::string_view word = word_around(gap, at, " \t\r\n");
    const auto start = static_cast<std::size_t>(word.data() - gap.data());
    std::string shown = unescape(word);
    std::erase_if(shown, text::is_blank);  // As URL parsers do.
    const bool is_target = trim_end(gap.substr(0, start), " \t\r\n>").ends_with("]:");
    if (!plain_urls((is_target ? "]:" : "") + shown, Place::prose).empty()) urls.push_back(word);
    at = escapes.from(start + word.size());
  }
}

std::vector<std::string_view> all_urls(std::string_view text, Place place) {
  std::vector<std::string_view> urls;
  std::size_t done = 0;
  for (const std::string_view url : plain_urls(text, place)) {
    const auto start = static_cast<std::size_t>(url.data() - text.data());
    add_escaped_urls(text.substr(done, start - done), urls);
    urls.push_back(url);
    done = start + url.size();
  }
  add_escaped_urls(text.substr(done), urls);
  return urls;
}

}  // namespace

bool is_locator(std::string_view key) {
  const std::string name = text::lower(key);
  if (name.ends_with("url") || name.ends_with("urls")) return name != "curl";
  return text::is_listed(name, "uri uris link href") || name.ends_with("_uri") || key.ends_with("Uri");
}

std::vector<std::string_view> urls_in_prose(std::string_view text) { return all_urls(text, Place::prose); }

std::vector<std::string_view> urls_in_code(std::string_view text) { return all_urls(text, Place::command); }

std::vector<std::string> outgoing(std::string_view text, Place place) {
  if (text.empty()) return {};
  if (place == Place::locator) return {std::string(text)};
  const std::vector<std::string_view> found = all_urls(text, place);
  std::vector<std::string> urls(found.begin(), found.end());
  if (place == Place::command) std::ranges::move(hosts_in_command(text), std::back_inserter(urls));
  return urls;
}

}  // namespace coatcheck::url
