#pragma once

// How URLs are written inside other text: what the two finders share.

#include <cstddef>
#include <string>
#include <string_view>

namespace coatcheck::url {

/// `text` less any of `marks` at that side.
[[nodiscard]] std::string_view trim_start(std::string_view text, std::string_view marks = " \t\r\n");
[[nodiscard]] std::string_view trim_end(std::string_view text, std::string_view marks = " \t\r\n");

/// The run of bytes around the one at `at` that holds none of `ends`.
[[nodiscard]] std::string_view word_around(std::string_view text, std::size_t at, std::string_view ends);

/// Whether `text` ends with `ending`, a lower-case word, in any letter case.
[[nodiscard]] bool ends_with_word(std::string_view text, std::string_view ending);

/// The scheme that `before`, the text in front of a colon, ends with. It may be empty.
[[nodiscard]] std::string_view scheme_ending(std::string_view before);

/// Whether `c` may be a byte of one of a host's labels.
[[nodiscard]] bool is_of_label(char c);

/// Whether the dot at `dot` is that of a `www.` that begins a host.
[[nodiscard]] bool is_www(std::string_view text, std::size_t dot);

/// `url` less its last character, if that closes a sentence, a quotation or a bracket opened earlier.
[[nodiscard]] std::string_view less_closing_mark(std::string_view url);

/// `url` less as many of those as may follow a link.
[[nodiscard]] std::string_view less_closing_marks(std::string_view url);

/// The most closing marks that follow a link, as in `**[a](link)**.` More of them could spell a message.
inline constexpr int most_closing_marks = 4;

/// `text` with one layer of HTML entities and of JSON's and Markdown's backslash escapes undone.
[[nodiscard]] std::string unescape(std::string_view text);

}  // namespace coatcheck::url
