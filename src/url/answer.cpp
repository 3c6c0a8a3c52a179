#include "url/answer.hpp"

#include <algorithm>
#include <vector>

#include "url/code.hpp"
#include "url/hosts.hpp"
#include "url/markup.hpp"
#include "url/outgoing.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::url {
namespace {

using text::none;
using Kind = Piece::Kind;

/// A copy of a text in which parts are replaced, from first to last.
class Edit {
 public:
  explicit Edit(std::string_view text) : text_(text) {}

  [[nodiscard]] std::size_t start_of(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - text_.data());
  }

  void replace(std::string_view part, std::string_view with) {
    out_.append(text_.substr(done_, start_of(part) - done_)).append(with);
    done_ = start_of(part) + part.size();
  }

  std::string finish() { return std::move(out_.append(text_.substr(done_))); }

 private:
  std::string_view text_;
  std::string out_;
  std::size_t done_ = 0;
};

/// Tells, for parts of a text that are asked about in order, whether they lie in code.
class CodeMap {
 public:
  explicit CodeMap(std::string_view markdown) : pieces_(pieces_of(markdown)) {}

  bool holds(std::string_view part) {
    const auto end = [](std::string_view text) { return text.data() + text.size(); };
    while (at_ + 1 < pieces_.size() && end(pieces_[at_].text) <= part.data()) ++at_;
    return pieces_[at_].kind == Kind::code && end(part) <= end(pieces_[at_].text);
  }

 private:
  std::vector<Piece> pieces_;
  std::size_t at_ = 0;
};

template <class Change>
std::string outside_code(std::string_view markdown, const Change& change) {
  const std::vector<Piece> pieces = pieces_of(markdown);
  Surroundings around{.has_definitions = false, .has_maths = false, .has_tag_end = false};
  for (const Piece& piece : pieces) {
    if (piece.kind != Kind::code) around.add(piece.text);
    around.has_tag_end =
        around.has_tag_end || piece.text.find('>') != none;  // A tag reads through backticks.
  }
  std::string out;
  for (const Piece& piece : pieces)
    out += piece.kind == Kind::code ? std::string(piece.text) : change(piece, around);
  return out;
}

bool touches_code(std::string_view prose, std::size_t start, std::size_t end) {
  return prose.substr(0, start).ends_with('`') || prose.substr(end).starts_with('`');
}

/// Keeps what only looks like a tag: `<https://a.example>` loses its brackets, and `Vec<String>` becomes
/// code, since a viewer would drop `<String>`.
std::string with_brackets_read(std::string_view prose) {
  Edit edit(prose);
  std::size_t done = 0;
  for (std::size_t at = prose.find('<'); at != none; at = prose.find('<', std::max(at + 1, done))) {
    const std::string_view inside = prose.substr(at + 1, prose.find_first_of("<> \t\n`", at + 1) - at - 1);
    if ((inside.starts_with("https://") || inside.starts_with("http://")) &&
        prose.substr(at + 1 + inside.size()).starts_with('>')) {
      edit.replace(prose.substr(at, inside.size() + 2), inside);
      done = at + inside.size() + 2;
    } else if (const std::size_t length = type_arguments(prose, at);
               length > 0 && !text::is_one_of(prose[at + 1], " 0123456789")) {
      const std::size_t start = at - name_before(prose.substr(0, at)).size();
      if ((start <= done && done > 0) || touches_code(prose, start, at + length)) continue;
      done = at + length;
      const std::string_view type = prose.substr(start, done - start);
      edit.replace(type, "`" + std::string(type) + "`");
    }
  }
  return edit.finish();
}

std::string with_links_in_code(std::string_view prose, const MayStay& may_stay) {
  Edit edit(prose);
  for (const std::string_view link : links_shown(prose)) {
    const std::size_t start = edit.start_of(link);
    if (link.find('`') != none || touches_code(prose, start, start + link.size())) continue;
    if (!is_site_name(link) && !may_stay(link)) continue;
    // `[text](link)` becomes `[text] (link)`, and `[name]: link` no longer defines a name.
    const std::string_view before = trim_end(prose.substr(0, start));
    if (before.ends_with("](") || before.ends_with("]:"))
      edit.replace(before.substr(before.size() - 1, 0), " ");
    edit.replace(link, "`" + std::string(link) + "`");
  }
  return edit.finish();
}

/// Puts a space between a URL and what is joined to it, since viewers read on past a quote or a `>`.
std::string with_urls_apart(std::string_view text) {
  constexpr std::size_t enough = 32;  // More bytes than closing marks can have.
  Edit edit(text);
  CodeMap code(text);
  for (const std::string_view url : links_shown(text)) {
    const std::size_t end = edit.start_of(url) + url.size();
    // Code stays exact, but for a viewer of plain text an apostrophe does not end a URL.
    if (code.holds(url) && (!text.substr(end).starts_with('\'') || url.find("://") == none)) continue;
    if (is_site_name(url)) continue;
    const std::string as_target = "](" + std::string(url);
    const std::string_view after =
        text.substr(end + (text.substr(end).starts_with(as_target) ? as_target.size() : 0), enough);
    if (less_closing_marks(after.substr(0, after.find_first_of(" \t\n"))).empty()) continue;
    std::size_t cut = std::min(text.substr(0, end + 2).find_first_not_of("\"'`*", end), end + 2);
    while (cut > end && cut < text.size() && text[cut - 1] == '`' && text[cut] == '`') ++cut;
    edit.replace(text.substr(std::min(cut, text.size()), 0), " ");
  }
  return edit.finish();
}

/// `url` still readable, as in "https[:]evil[.]example/4711", but a link to no viewer.
std::string inert(std::string_view url) {
  // A bracket in the host keeps it from parsing, also behind a scheme that an escape has hidden.
  std::string out = url.starts_with('/') || url.starts_with('\\') ? "[:]" : "";
  char last = '/';
  for (const char c : url) {
    if (text::is_one_of(c, ".:;")) {  // A semicolon could end an entity.
      out += {'[', c, ']'};
    } else if (c == '@') {
      out += "[at]";
    } else if (!text::is_one_of(c, "/\\") || !text::is_one_of(last, "/\\:")) {
      out += c;
    }
    last = c;
  }
  return out;
}

/// The same, with every character kept: "https[:][/][/]evil[.]example/4711".
std::string spelled_out(std::string_view url) {
  std::string out;
  char last = '/';
  for (const char c : url) {
    if (text::is_one_of(c, ".:;@") || (text::is_one_of(c, "/\\") && text::is_one_of(last, "/\\:"))) {
      out += {'[', c, ']'};
    } else {
      out += c;
    }
    last = c;
  }
  return out;
}

/// Whether a viewer of plain text would link `link`. The other kinds are common in code: `a.b.id`, `//x.y`.
bool is_whole_url(std::string_view link) {
  const std::string small = text::lower(link);
  return small.find("://") != none || small.find("www.") != none || small.starts_with("http:") ||
         small.starts_with("https:");
}

std::string with_urls_judged(std::string_view text, const MayStay& may_stay, Links links) {
  Edit edit(text);
  CodeMap code(text);
  for (const std::string_view link : links_shown(text)) {
    const bool stays = code.holds(link) ? !is_whole_url(link) || may_stay(link)
                                        : links == Links::live && (is_site_name(link) || may_stay(link));
    if (!stays) edit.replace(link, inert(link));
  }
  return edit.finish();
}

std::string legible(std::string_view answer) {
  return outside_code(text::escape_lines(answer), [](Piece piece, Surroundings /*around*/) {
    return piece.kind == Kind::prose ? with_brackets_read(piece.text) : std::string(piece.text);
  });
}

/// The last step. It adds no backtick and starts or ends no block, so what it takes for code stays code.
std::string without_markup(std::string_view markdown) {
  return outside_code(markdown, [](Piece piece, Surroundings around) {
    const std::string untagged = without_tags(piece, around);
    piece.text = untagged;
    return without_embeds(piece, around);
  });
}

}  // namespace

std::string safe_text(std::string_view answer) { return without_markup(legible(answer)); }

std::string safe_text(std::string_view answer, const MayStay& may_stay, Links links) {
  // URLs are judged as they will be shown, so after the steps that can join text.
  std::string shown = with_urls_apart(outside_code(legible(answer), without_tags));
  if (links == Links::in_code) {
    shown = outside_code(shown, [&](Piece piece, Surroundings /*around*/) {
      return piece.kind == Kind::prose ? with_links_in_code(piece.text, may_stay) : std::string(piece.text);
    });
  }
  return without_markup(with_urls_judged(shown, may_stay, links));
}

std::string inert_text(std::string_view text) {
  const std::string shown = without_tags({Kind::prose, text::escape_lines(text)}, {});
  Edit edit(shown);
  for (const std::string_view link : links_shown(shown)) edit.replace(link, spelled_out(link));
  Surroundings around{.has_maths = false};
  around.add(shown);
  return without_embeds({Kind::prose, edit.finish()}, around);
}

}  // namespace coatcheck::url
