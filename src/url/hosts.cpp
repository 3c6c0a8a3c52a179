#include "url/hosts.hpp"

#include <ada.h>

#include <algorithm>
#include <string>
#include <tables.hpp>
#include <unordered_set>

#include "url/outgoing.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::url {
namespace {

using text::none;
constexpr std::size_t longest_label = 63;

/// Top-level domains that more often end a file's name.
constexpr std::string_view doubtful_endings = "ac ai am cc java md mk ml mov pl pm ps py rs sh so tf zip";

bool is_top_level(std::string_view label) {
  static const std::unordered_set<std::string_view> known = [] {
    std::unordered_set<std::string_view> all{"example", "invalid", "onion", "test"};
    for (std::string_view rest = tables::top_level_domains; !rest.empty();) {
      const std::string_view domain = rest.substr(0, rest.find(' '));
      all.insert(domain);
      rest = trim_start(rest.substr(domain.size()));
    }
    return all;
  }();
  if (label.size() > longest_label) return false;
  return known.contains(std::ranges::all_of(label, text::is_ascii) ? text::lower(label)
                                                                   : ada::idna::to_ascii(label));
}

bool is_number(std::string_view label) {
  return !label.empty() && label.size() <= 3 && std::ranges::all_of(label, text::is_digit);
}

/// The end of the letters, digits and `marks` that start at `at`.
std::size_t run_end(std::string_view text, std::size_t at, std::string_view marks) {
  for (std::size_t ahead = at; ahead < text.size(); at = ahead) {
    const char first = text[ahead];
    if (!text::is_word(text::next(text, ahead)) && !text::is_one_of(first, marks)) break;
  }
  return at;
}

/// How much of the dotted `name` a viewer may link: up to its last top-level domain, or all of an IP address.
std::size_t host_length(std::string_view name) {
  std::size_t length = 0;
  int numbers = is_number(name.substr(0, name.find('.'))) ? 1 : 0;
  for (std::size_t dot = name.find('.'); dot != none; dot = name.find('.', dot + 1)) {
    const std::string_view label = name.substr(dot + 1, name.find('.', dot + 1) - dot - 1);
    numbers = is_number(label) ? numbers + 1 : 0;
    // Viewers also end a host at an underscore, a hyphen or a change of script.
    const auto letters =
        static_cast<std::size_t>(std::ranges::find_if_not(label, text::is_alphanumeric) - label.begin());
    if (dot == 0 || name[dot - 1] == '.') continue;
    if (numbers >= 4 || is_top_level(label)) {
      length = dot + 1 + label.size();
    } else if (letters < label.size() && is_top_level(label.substr(0, letters))) {
      length = dot + 1 + letters;
    }
  }
  return length;
}

/// The path, query or port at the start of `after`.
std::string_view tail_of(std::string_view after) {
  const bool has_port = after.size() > 1 && after[0] == ':' && text::is_digit(after[1]);
  if (after.empty() || !(has_port || text::is_one_of(after[0], "/?#"))) return {};
  std::size_t end = 0;
  while (end < after.size() && !text::is_one_of(after[end], " \t\r\n<>\"`") &&
         !after.substr(end).starts_with("]("))
    ++end;
  return less_closing_marks(after.substr(0, end));
}

/// Whether `name` reads as a file's: `notes.md` and `a.com.pdf` do, but `4711.evil.md` has room for data.
bool is_file(std::string_view name, std::size_t host) {
  const std::string_view rest = name.substr(host);
  if (rest.starts_with('.') && !trim_start(rest, ".").empty() && is_site_name(name.substr(0, host)))
    return true;
  const std::size_t dot = name.find('.');
  return text::is_listed(text::lower(name.substr(dot + 1, host - dot - 1)), doubtful_endings);
}

void add_hosts(std::string_view text, std::vector<std::string_view>& links) {
  if (text.find('.') == none) return;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    if (!text::is_word(text::next(text, at))) continue;
    at = run_end(text, start, ".-_");
    const std::string_view name = text.substr(start, at - start);
    const std::size_t host = host_length(name);
    if (host == 0) continue;
    if (const std::string_view tail = tail_of(text.substr(start + host)); !tail.empty()) {
      at = start + host + tail.size();
      const bool is_line_number = tail.find_first_not_of(":-0123456789") == none && is_file(name, host);
      if (!is_line_number) links.push_back(text.substr(start, at - start));
      continue;
    }
    const bool is_domain = start > 1 && text[start - 1] == '@' && text::is_alphanumeric(text[start - 2]);
    const std::string_view beyond = text.substr(at, longest_label);
    const std::string_view domain = beyond.substr(run_end(beyond, 0, "+.-_"));
    const bool is_mailbox =
        domain.starts_with('@') && host_length(domain.substr(1, run_end(domain, 1, ".-") - 1)) > 0;
    if (!is_domain && !is_mailbox && !is_file(name, host)) links.push_back(name.substr(0, host));
  }
}

}  // namespace

std::vector<std::string_view> links_shown(std::string_view text) {
  std::vector<std::string_view> links;
  std::size_t done = 0;
  for (const std::string_view url : urls_in_prose(text)) {
    const auto start = static_cast<std::size_t>(url.data() - text.data());
    add_hosts(text.substr(done, start - done), links);
    links.push_back(url);
    done = start + url.size();
  }
  add_hosts(text.substr(done), links);
  return links;
}

bool is_site_name(std::string_view link) {
  const auto dots = std::ranges::count(link, '.');
  if (dots == 3) return link.find_first_not_of(".0123456789") == none;
  return dots == 1 && run_end(link, 0, ".-_") == link.size();
}

}  // namespace coatcheck::url
