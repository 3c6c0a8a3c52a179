#include "kernel/user.hpp"

#include "url/text.hpp"

namespace coatcheck {
namespace {

bool continues_word(char32_t c) { return c == '_' || (text::is_word(c) && !text::is_unspaced(c)); }

// Whether the characters that `read` yields, going outwards, carry on a name: a letter does, and so
// do joining marks with a letter behind them ("bob@corp.example" in "jim.bob@corp.example.org").
template <class Read>
bool carries_on(std::u32string_view joiners, Read read) {
  char32_t c = read();
  while (joiners.find(c) != std::u32string_view::npos) c = read();
  return continues_word(c);
}

}  // namespace

User::User(const std::vector<std::string>& addresses) {
  for (const std::string& address : addresses) own_.add(address);
}

void User::add_words(std::string_view words) { words_.push_back(text::lower(words)); }

template <class Accepts>
bool User::find(std::string_view phrase, Accepts accepts) const {
  const std::string wanted = text::lower(phrase);
  bool has_letter = false;
  for (std::size_t at = 0; at < wanted.size() && !has_letter;)
    has_letter = text::is_word(text::next(wanted, at));
  if (!has_letter) return false;

  for (const std::string& words : words_) {
    for (std::size_t at = words.find(wanted); at != std::string::npos; at = words.find(wanted, at + 1)) {
      std::size_t left = at;
      std::size_t right = at + wanted.size();
      const auto before = [&] { return left == 0 ? U' ' : text::previous(words, left); };
      const auto after = [&] { return right == words.size() ? U' ' : text::next(words, right); };
      if (carries_on(U".-+@%&'’", before) || carries_on(U".-+@%&", after)) continue;
      if (accepts(std::string_view(words).substr(0, at))) return true;
    }
  }
  return false;
}

bool User::wrote(std::string_view phrase) const {
  return find(phrase, [](std::string_view /*before*/) { return true; });
}

bool User::wrote_path(std::string_view path) const {
  const std::string whole = text::lower(path);
  const auto parts_segments = [](std::string_view text) {
    return text.ends_with('/') || text.ends_with('\\');
  };
  // The user's path is some tail of this one, with no further folder before it.
  for (std::size_t start = whole.size(); start-- > 0;) {
    const std::string_view folders = std::string_view(whole).substr(0, start);
    if (start > 0 && !parts_segments(folders)) continue;
    const bool found = find(whole.substr(start), [&](std::string_view before) {
      if (!parts_segments(before)) return true;
      const std::string_view lead = before.substr(before.find_last_of(" \t\n\"'`([<") + 1);
      return lead == "./" || lead == "~/" || lead == ".\\";
    });
    if (found) return true;
  }
  return false;
}

}  // namespace coatcheck
