#pragma once

// Unicode as Coatcheck needs it. Text is UTF-8; a byte that is not counts as one invisible character.

#include <cstddef>
#include <string>
#include <string_view>

namespace coatcheck::text {

/// What a search gives if it finds nothing.
inline constexpr std::size_t none = std::string_view::npos;

/// The character that starts at `at`, which moves past it. Requires `at < text.size()`.
[[nodiscard]] char32_t next(std::string_view text, std::size_t& at);
/// The character that ends at `at`, which moves to its start. Requires `at > 0`.
[[nodiscard]] char32_t previous(std::string_view text, std::size_t& at);
/// Adds `c`, or U+FFFD if it is no character.
void append(std::string& text, char32_t c);

// ASCII alone, whatever the locale.
[[nodiscard]] constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
[[nodiscard]] constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
[[nodiscard]] constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
[[nodiscard]] constexpr bool is_one_of(char c, std::string_view set) { return set.find(c) != set.npos; }
/// Whether `word` is in `list`, whose words are parted by single spaces.
[[nodiscard]] bool is_listed(std::string_view word, std::string_view list);

/// A letter, digit or combining mark.
[[nodiscard]] bool is_word(char32_t c);
/// Of a script that puts no spaces between words, such as Chinese, Japanese or Thai.
[[nodiscard]] bool is_unspaced(char32_t c);
[[nodiscard]] bool is_space(char32_t c);
/// A control character, or one that shows nothing or reorders what is around it.
[[nodiscard]] bool is_invisible(char32_t c);

/// Lower case, one character for one. No other character becomes ASCII, so "K" (Kelvin) is not "k".
[[nodiscard]] std::string lower(std::string_view text);

/// `text` on one line, with invisible characters as `\n`, `\t` and `\u{1b}`.
[[nodiscard]] std::string escape_line(std::string_view text);
/// The same for text that is read as prose: line feeds and tabs stay, and CRLF becomes a line feed. So do
/// the joiners, selectors and marks that their neighbours are written with, as in Persian or an emoji.
[[nodiscard]] std::string escape_lines(std::string_view text);

/// What JavaScript gives as its `length`.
[[nodiscard]] std::size_t utf16_length(std::string_view text);

}  // namespace coatcheck::text
