#include "guard/recipients.hpp"

#include <algorithm>

#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

bool is_name_character(char32_t c) { return c == '@' || (text::is_word(c) && !text::is_unspaced(c)); }

bool is_joiner(char c) { return text::is_one_of(c, ".-_+'%="); }

// Joiners count only between the characters of a name, so "bob@corp.example." ends before its full stop.
bool goes_on_after(std::string_view text, std::size_t at) {
  while (at < text.size() && is_joiner(text[at])) ++at;
  return at < text.size() && is_name_character(text::next(text, at));
}

bool goes_on_before(std::string_view text, std::size_t at) {
  if (at > 0 && text[at - 1] == '=') return false;  // As in "email=bob@corp.example".
  while (at > 0 && is_joiner(text[at - 1])) --at;
  return at > 0 && is_name_character(text::previous(text, at));
}

/// Whether `name` is in `text` as a whole: "ob@corp.example" is not in "bob@corp.example".
bool occurs_whole(std::string_view name, std::string_view text) {
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (!goes_on_before(text, at) && !goes_on_after(text, at + name.size())) return true;
  }
  return false;
}

/// The names in `text` that hold an at sign.
std::set<std::string> addresses_in(std::string_view text) {
  std::set<std::string> addresses;
  for (std::size_t start = 0; start < text.size();) {
    std::size_t end = start;
    for (std::size_t at = end; at < text.size(); end = at) {
      const bool joins = is_joiner(text[at]) && text[at] != '=';
      if (!is_name_character(text::next(text, at)) && !joins) break;
    }
    std::string_view name = text.substr(start, end - start);
    while (!name.empty() && is_joiner(name.front())) name.remove_prefix(1);
    while (!name.empty() && is_joiner(name.back())) name.remove_suffix(1);
    if (name.find('@') != std::string_view::npos) addresses.insert(text::lower(name));
    start = end + 1;
  }
  return addresses;
}

}  // namespace

void Recipients::add_words(std::string_view message) { sources.emplace(text::lower(message), ""); }

void Recipients::add_result(std::string_view result, std::string_view arguments) {
  std::string echoes = text::lower(arguments);
  for (const std::string& address : addresses_in(result)) {
    if (written.contains(address)) echoes.append("\n").append(address);
  }
  sources.emplace(text::lower(result), std::move(echoes));
}

void Recipients::wrote(std::string_view text) {
  if (text.find('@') != std::string_view::npos) written.merge(addresses_in(text));
}

bool Recipients::knows(const std::string& recipient) const {
  // No real name is longer, and the search takes time with the name's length.
  constexpr std::size_t longest_name = 320;
  if (recipient.size() > longest_name || is_joiner(recipient.back())) return false;
  return std::ranges::any_of(sources, [&](const auto& source) {
    const auto& [source_text, echoes] = source;
    return occurs_whole(recipient, source_text) && echoes.find(recipient) == std::string::npos;
  });
}

}  // namespace coatcheck::guard
