#include "url/syntax.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "url/text.hpp"

namespace coatcheck::url {
namespace {

/// A character, and the length of the escape that stands for it; 0 if there is none.
struct Escape {
  char32_t character = 0;
  std::size_t length = 0;
};

/// The number that `digits` starts with, and how many digits it has.
Escape number(std::string_view digits, int base) {
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  return {value, error == std::errc{} ? static_cast<std::size_t>(end - digits.data()) : 0};
}

Escape entity(std::string_view text) {
  if (text.starts_with("&#") && text.size() > 2) {
    const std::size_t start = text::is_one_of(text[2], "xX") ? 3 : 2;
    const auto [character, digits] = number(text.substr(start), start == 3 ? 16 : 10);
    if (digits == 0) return {};
    return {character, start + digits + (text.substr(start + digits).starts_with(';') ? 1 : 0)};
  }
  // Those that can be part of a link or disguise one, and those that often follow one.
  static constexpr auto names = std::to_array<std::pair<std::string_view, char32_t>>({{"&amp;", '&'},
                                                                                      {"&colon;", ':'},
                                                                                      {"&sol;", '/'},
                                                                                      {"&bsol;", '\\'},
                                                                                      {"&period;", '.'},
                                                                                      {"&Tab;", '\t'},
                                                                                      {"&NewLine;", '\n'},
                                                                                      {"&quot;", '"'},
                                                                                      {"&apos;", '\''},
                                                                                      {"&lt;", '<'},
                                                                                      {"&gt;", '>'},
                                                                                      {"&nbsp;", ' '},
                                                                                      {"&rdquo;", U'”'},
                                                                                      {"&rsquo;", U'’'},
                                                                                      {"&raquo;", U'»'},
                                                                                      {"&hellip;", U'…'},
                                                                                      {"&mdash;", U'—'},
                                                                                      {"&ndash;", U'–'}});
  for (const auto& [name, character] : names) {
    if (text.starts_with(name)) return {character, name.size()};
  }
  return {};
}

Escape backslash_escape(std::string_view text) {
  if (text.size() < 2) return {};
  if (text[1] == 'u') {
    const Escape unit = number(text.substr(2, 4), 16);
    if (unit.length != 4) return {};
    const Escape low =
        text.size() >= 12 && text.substr(6, 2) == "\\u" ? number(text.substr(8, 4), 16) : Escape{};
    if (unit.character >> 10 != 0x36 || low.character >> 10 != 0x37) return {unit.character, 6};
    return {0x10000 + ((unit.character & 0x3FF) << 10) + (low.character & 0x3FF), 12};
  }
  if (text::is_one_of(text[1], "nrt")) return {'\n', 2};
  if (text::is_alphanumeric(text[1]) || !text::is_ascii(text[1])) return {};
  return {static_cast<char32_t>(text[1]), 2};
}

}  // namespace

std::string_view trim_start(std::string_view text, std::string_view marks) {
  return text.substr(std::min(text.find_first_not_of(marks), text.size()));
}

std::string_view trim_end(std::string_view text, std::string_view marks) {
  return text.substr(0, text.find_last_not_of(marks) + 1);
}

std::string_view word_around(std::string_view text, std::size_t at, std::string_view ends) {
  const std::size_t start = text.find_last_of(ends, at) + 1;
  return text.substr(start, text.find_first_of(ends, at) - start);
}

bool ends_with_word(std::string_view text, std::string_view ending) {
  return text.size() >= ending.size() &&
         std::equal(ending.rbegin(), ending.rend(), text.rbegin(),
                    [](char small, char c) { return small == (text::is_letter(c) ? c | 0x20 : c); });
}

std::string_view scheme_ending(std::string_view before) {
  // Words run into a link ("seehttps:", "\nhttps:"), but a plus sign makes another scheme ("git+https:").
  for (const std::string_view web : {"https", "http"}) {
    if (!ends_with_word(before, web)) continue;
    const std::size_t start = before.size() - web.size();
    if (start < 2 || before[start - 1] != '+' || !text::is_letter(before[start - 2]))
      return before.substr(start);
  }
  std::size_t start = before.size();
  while (start > 0 &&
         (text::is_alphanumeric(before[start - 1]) || text::is_one_of(before[start - 1], "+-"))) {
    --start;
  }
  while (start < before.size() && !text::is_letter(before[start])) ++start;
  return before.substr(start);
}

bool is_of_label(char c) { return !text::is_ascii(c) || text::is_alphanumeric(c) || c == '-' || c == '_'; }

bool is_www(std::string_view text, std::size_t dot) {
  if (!ends_with_word(text.substr(0, dot), "www") || dot + 1 == text.size()) return false;
  if (!is_of_label(text[dot + 1])) return false;
  if (dot == 3 || (dot > 4 && text[dot - 5] == '\\')) return true;
  return !text::is_alphanumeric(text[dot - 4]) && !text::is_one_of(text[dot - 4], "/@");
}

std::string_view less_closing_mark(std::string_view url) {
  if (url.empty()) return url;
  std::size_t end = url.size();
  const char32_t last = text::previous(url, end);
  bool closes = text::is_one_of(url.back(), ".,;:!?'\"`*_~");
  if (const std::size_t kind = std::string_view(")]}").find(url.back()); kind != std::string_view::npos) {
    closes = std::ranges::count(url, url.back()) > std::ranges::count(url, "([{"[kind]);
  } else if (last >= 0x80) {
    closes = std::u32string_view(U"\u00A0«»‘’“”›…。、，．；：！？）］】》」』").find(last) !=
             std::u32string_view::npos;
  }
  return closes ? url.substr(0, end) : url;
}

std::string_view less_closing_marks(std::string_view url) {
  for (int marks = 0; marks < most_closing_marks; ++marks) url = less_closing_mark(url);
  return url;
}

std::string unescape(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const Escape escape = text[0] == '&' ? entity(text) : text[0] == '\\' ? backslash_escape(text) : Escape{};
    if (escape.length > 0) {
      text::append(out, escape.character);
    } else {
      out += text[0];
    }
    text.remove_prefix(std::max<std::size_t>(escape.length, 1));
  }
  return out;
}

}  // namespace coatcheck::url
