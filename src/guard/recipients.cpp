#include "guard/recipients.hpp"

#include <algorithm>
#include <set>

#include "base/digest.hpp"
#include "guard/addressees.hpp"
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

/// Whether `text` holds the phone number or IBAN `compact`, however its digits are grouped.
bool holds_number(std::string_view text, std::string_view compact) {
  for (std::size_t start = text.find(compact[0]); start != text.npos;
       start = text.find(compact[0], start + 1)) {
    if (start > 0 && text::is_alphanumeric(text[start - 1])) continue;
    std::size_t at = start;
    const bool matches = std::ranges::all_of(compact, [&](char c) {
      for (int marks = 0; marks < 2 && at < text.size() && is_number_mark(text[at]); ++marks) ++at;
      if (at >= text.size()) return false;
      return text[at++] == c;
    });
    if (matches && (at == text.size() || !text::is_alphanumeric(text[at]))) return true;
  }
  return false;
}

}  // namespace

void Recipients::add(std::string_view words, std::string_view echoes) {
  // Lower case holds no capital, so one can part the two texts.
  std::string source = text::lower(echoes) + "X" + text::lower(words);
  std::string key = "source " + digest("guard", source);
  if (memory_.find(key)) return;
  memory_.keep(std::move(key), "");
  memory_.keep("text " + std::to_string(count++), std::move(source));
}

void Recipients::add_result(std::string_view result, std::string_view arguments) {
  std::string echoes = text::lower(arguments);
  for (const std::string& address : addresses_in(result)) {
    if (memory_.find("written " + address)) echoes.append("\n").append(address);
  }
  add(result, echoes);
}

void Recipients::wrote(std::string_view text) {
  if (text.find('@') == std::string_view::npos) return;
  for (const std::string& address : addresses_in(text)) memory_.keep("written " + address, "");
}

bool Recipients::knows(const std::string& recipient) {
  // No real name is longer, and the search takes time with the name's length.
  constexpr std::size_t longest_name = 320;
  if (recipient.size() > longest_name) return false;
  while (sources_.size() < count) {
    const auto saved = memory_.find("text " + std::to_string(sources_.size()));
    if (!saved) break;
    const std::size_t cut = saved->find('X');
    Source& source = sources_.emplace_back(
        Source{User(std::vector<std::string>()), saved->substr(cut + 1), saved->substr(0, cut)});
    source.words.add_words(source.text);
  }
  std::string compact = is_number_address(recipient) ? recipient : "";
  std::erase_if(compact, is_number_mark);
  return std::ranges::any_of(sources_, [&](const Source& source) {
    if (!compact.empty()) return holds_number(source.text, compact) && !holds_number(source.echoes, compact);
    return source.words.wrote(recipient) && source.echoes.find(recipient) == std::string::npos;
  });
}

}  // namespace coatcheck::guard
