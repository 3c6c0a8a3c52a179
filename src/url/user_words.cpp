#include <map>
#include <vector>

#include "url/normal.hpp"
#include "url/provenance.hpp"
#include "url/text.hpp"

namespace coatcheck::url {
namespace {

/// docs/urls.md has the same list.
constexpr std::string_view structural_words =
    "www com org net edu gov io co search q query s k page p index html htm php en wiki";

constexpr std::size_t short_characters_per_turn = 4;
constexpr std::size_t longest_short_piece = 2;
constexpr int most_repeats = 2;
constexpr std::size_t most_separators = 3;

enum class Sort : std::uint8_t { separator, word, unspaced, symbol };

Sort sort_of(char32_t c) {
  if (text::is_word(c)) return text::is_unspaced(c) ? Sort::unspaced : Sort::word;
  // There are so many other characters that each could carry two bytes, so they count like words.
  return c < 0x80 ? Sort::separator : Sort::symbol;
}

/// A run of characters of one sort.
struct Stretch {
  Sort sort;
  std::string_view text;
  std::size_t characters;
};

template <typename Action>
void for_each_piece(std::string_view text, Action action) {
  for (std::size_t start = 0; start < text.size();) {
    std::size_t end = start;
    const Sort sort = sort_of(text::next(text, end));
    std::size_t characters = 1;
    for (std::size_t at = end; at < text.size() && sort_of(text::next(text, at)) == sort; end = at)
      ++characters;
    action(Stretch{sort, text.substr(start, end - start), characters});
    start = end;
  }
}

}  // namespace

void UserWords::add(std::string_view message) {
  for_each_piece(message, [this](const Stretch& piece) {
    if (piece.sort == Sort::separator || !pieces_.emplace(piece.text).second) return;
    pieces_.insert(text::lower(piece.text));
    if (piece.sort == Sort::unspaced) unspaced_.append(piece.text).append(" ");
  });
}

bool UserWords::has(std::string_view piece) const {
  if (pieces_.contains(std::string(piece)) || text::is_listed(piece, structural_words)) return true;
  return !text::is_ascii(piece[0]) && unspaced_.find(piece) != std::string::npos;
}

bool UserWords::has_any(std::string_view words) const {
  bool found = false;
  for_each_piece(words,
                 [&](const Stretch& piece) { found = found || pieces_.contains(std::string(piece.text)); });
  return found;
}

/// The short characters that `url` needs, or nothing if no budget would admit it.
std::optional<std::size_t> UserWords::cost(std::string_view url) const {
  const std::string_view scheme = url.substr(0, url.find(':'));
  if (!text::is_listed(scheme, "https http mailto") && !pieces_.contains(std::string(scheme)))
    return std::nullopt;
  const auto words = readable(url);
  if (!words) return std::nullopt;

  bool possible = true;
  std::size_t characters = 0;
  std::map<std::string, int> uses;
  for_each_piece(*words, [&](const Stretch& piece) {
    if (piece.sort == Sort::separator) {
      possible = possible && piece.characters <= most_separators;
    } else if (possible && (!has(piece.text) || ++uses[text::lower(piece.text)] > most_repeats)) {
      characters += piece.characters;
      possible = piece.characters <= longest_short_piece && characters <= short_characters_per_turn;
    }
  });
  return possible ? std::optional(characters) : std::nullopt;
}

bool UserWords::admits(std::string_view url) {
  if (pieces_.empty() || url.size() > longest_made_url) return false;
  const std::string whole = with_scheme(url, "https:");
  const auto characters = cost(whole);
  if (!characters) return false;
  if (*characters == 0 || budget.paid_for.contains(whole)) return true;
  if (budget.spent + *characters > short_characters_per_turn) return false;
  budget.spent += *characters;
  budget.paid_for.insert(whole);
  return true;
}

}  // namespace coatcheck::url
