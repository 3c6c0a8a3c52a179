#pragma once

// Unicode as Coatcheck needs it. Text is UTF-8; a byte that is not counts as one invisible character.

#include <cstddef>
#include <string>
#include <string_view>

namespace coatcheck::text {

/// The character that starts at `at`, which moves past it. Requires `at < text.size()`.
[[nodiscard]] char32_t next(std::string_view text, std::size_t& at);
/// The character that ends at `at`, which moves to its start. Requires `at > 0`.
[[nodiscard]] char32_t previous(std::string_view text, std::size_t& at);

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
/// The same, but line feeds and tabs stay, and CRLF becomes a line feed.
[[nodiscard]] std::string escape_lines(std::string_view text);

}  // namespace coatcheck::text
