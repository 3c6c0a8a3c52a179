#include "url/answer.hpp"

#include <algorithm>

#include "url/outgoing.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::url {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool is_mail_address(std::string_view text) {
  return text.find('@') != none && std::ranges::all_of(text, [](char c) {
           return text::is_alphanumeric(c) || text::is_one_of(c, "@._+-");
         });
}

/// Turns each `<` that could open a tag into `‹`, which reads the same in a terminal and in Markdown.
std::string without_tags(std::string_view text) {
  // After these, even "< " can open a link's target, and one that runs on past white space.
  const std::size_t first_target = std::min(text.find("]("), text.find("]:"));
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '<') {
      out += text[at];
      continue;
    }
    const std::string_view rest = text.substr(at + 1);
    const std::string_view inside = rest.substr(0, rest.find_first_of("<> \t\n"));
    const bool closed = rest.substr(inside.size()).starts_with('>');
    if (closed && (inside.starts_with("https://") || inside.starts_with("http://"))) {
      out += inside;
      at += inside.size() + 1;
    } else {
      const bool compares = rest.empty() || text::is_digit(rest[0]) || text::is_one_of(rest[0], " =");
      out += (compares && at < first_target) || (closed && is_mail_address(inside)) ? "<" : "‹";
    }
  }
  return out;
}

/// Puts a space between a URL and what is joined to it, since viewers read on past a quote or a `>`.
std::string with_urls_apart(std::string_view text) {
  constexpr std::size_t enough = 32;  // More bytes than closing marks can have.
  std::string out;
  std::size_t done = 0;
  for (const std::string_view url : urls_in_prose(text)) {
    const std::size_t end = static_cast<std::size_t>(url.data() - text.data()) + url.size();
    const std::string as_target = "](" + std::string(url);
    const std::string_view after =
        text.substr(end + (text.substr(end).starts_with(as_target) ? as_target.size() : 0), enough);
    if (less_closing_marks(after.substr(0, after.find_first_of(" \t\n"))).empty()) continue;
    const std::size_t cut = std::min(text.substr(0, end + 2).find_first_not_of("\"'`*", end), end + 2);
    out.append(text.substr(done, cut - done)) += ' ';
    done = cut;
  }
  return out.append(text.substr(done));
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

std::string without_images(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (c == '[' && out.ends_with('!')) out += ' ';
    out += c;
  }
  return out;
}

}  // namespace

std::string safe_text(std::string_view answer) {
  return without_images(without_tags(text::escape_lines(answer)));
}

std::string safe_text(std::string_view answer, const std::function<bool(std::string_view url)>& may_stay) {
  // URLs are judged as they will be shown, so after the steps that can join text.
  const std::string shown = with_urls_apart(without_tags(text::escape_lines(answer)));
  std::string out;
  std::size_t done = 0;
  for (const std::string_view url : urls_in_prose(shown)) {
    const auto start = static_cast<std::size_t>(url.data() - shown.data());
    out.append(shown, done, start - done).append(may_stay(url) ? std::string(url) : inert(url));
    done = start + url.size();
  }
  out.append(shown, done);
  return without_images(out);
}

}  // namespace coatcheck::url
