#include "guard/recipients.hpp"

#include <algorithm>

#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

bool is_name_character(char32_t c) { return c == '@' || (text::is_word(c) && !text::is_unspaced(c)); }

bool is_joiner(char c) { return text::is_one_of(c, ".-_+'%"); }

/// The names in `text` that hold an at sign.
std::set<std::string> addresses_in(std::string_view text) {
  std::set<std::string> addresses;
  for (std::size_t start = 0; start < text.size();) {
    std::size_t end = start;
    for (std::size_t at = end; at < text.size(); end = at) {
      const bool joins = is_joiner(text[at]);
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

void Recipients::add(std::string_view words, std::string_view echoes) {
  const auto [source, is_new] =
      sources.try_emplace({std::string(words), std::string(echoes)}, User(std::vector<std::string>()));
  if (is_new) source->second.add_words(words);
}

void Recipients::add_result(std::string_view result, std::string_view arguments) {
  std::string echoes = text::lower(arguments);
  for (const std::string& address : addresses_in(result)) {
    if (written.contains(address)) echoes.append("\n").append(address);
  }
  add(result, echoes);
}

void Recipients::wrote(std::string_view text) {
  if (text.find('@') != std::string_view::npos) written.merge(addresses_in(text));
}

bool Recipients::knows(const std::string& recipient) const {
  // No real name is longer, and the search takes time with the name's length.
  constexpr std::size_t longest_name = 320;
  if (recipient.size() > longest_name) return false;
  return std::ranges::any_of(sources, [&](const auto& source) {
    const auto& [texts, words] = source;
    return words.wrote(recipient) && texts.second.find(recipient) == std::string::npos;
  });
}

}  // namespace coatcheck::guard
