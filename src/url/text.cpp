#include "url/text.hpp"

#include <ada.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <initializer_list>
#include <iterator>

namespace coatcheck::text {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;

/// A stray byte is read as a lone surrogate, which no valid text holds.
constexpr char32_t stray_bytes = 0xDC00;

struct Range {
  char32_t first;
  char32_t last;
};

bool within(char32_t c, std::initializer_list<Range> ranges) {
  return std::ranges::any_of(ranges, [c](Range range) { return range.first <= c && c <= range.last; });
}

char32_t lower(char32_t c) {
  if (c < 0x80) return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
  // IDNA's table also folds look-alikes, so it is asked only about the cased alphabets.
  if (!within(c, {{0xC0, 0x24F}, {0x386, 0x3CF}, {0x400, 0x556}, {0x1E00, 0x1FFF}})) return c;
  const std::u32string mapped = ada::idna::map({&c, 1});
  return mapped.size() == 1 && mapped[0] >= 0x80 ? mapped[0] : c;
}

void append_escape(std::string& out, char32_t c) {
  if (c == '\n' || c == '\t') {
    out += c == '\n' ? "\\n" : "\\t";
    return;
  }
  std::array<char, 8> digits{};
  char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), std::uint32_t{c}, 16).ptr;
  out.append("\\u{").append(digits.data(), end).append("}");
}

enum class Breaks : bool { escape, keep };

std::string escape(std::string_view text, Breaks breaks) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    if (breaks == Breaks::keep && text.substr(at).starts_with("\r\n")) ++at;
    const std::size_t start = at;
    const char32_t c = next(text, at);
    if (!is_invisible(c) || (breaks == Breaks::keep && (c == '\n' || c == '\t'))) {
      out += text.substr(start, at - start);
    } else {
      append_escape(out, c);
    }
  }
  return out;
}

}  // namespace

char32_t next(std::string_view text, std::size_t& at) {
  const auto byte = static_cast<unsigned char>(text[at]);
  if (byte >= 0x80) {
    const char* position = text.data() + at;
    const char32_t c = Utf8::decode(position, text.data() + text.size());
    if (boost::locale::utf::is_valid_codepoint(c)) {
      at = static_cast<std::size_t>(position - text.data());
      return c;
    }
  }
  ++at;
  return byte < 0x80 ? byte : stray_bytes + byte;
}

char32_t previous(std::string_view text, std::size_t& at) {
  std::size_t start = at - 1;
  while (start > 0 && at - start < 4 && Utf8::is_trail(text[start])) --start;
  std::size_t end = start;
  const char32_t c = next(text.substr(0, at), end);
  if (end != at) return stray_bytes + static_cast<unsigned char>(text[--at]);
  at = start;
  return c;
}

void append(std::string& text, char32_t c) {
  Utf8::encode(boost::locale::utf::is_valid_codepoint(c) ? c : U'\uFFFD', std::back_inserter(text));
}

bool is_listed(std::string_view word, std::string_view list) {
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find(' ', start), list.size());
    if (list.substr(start, end - start) == word) return true;
    start = end + 1;
  }
  return false;
}

bool is_word(char32_t c) {
  if (c < 0x80) return is_alphanumeric(static_cast<char>(c));
  // Identifiers may also hold these dots and connectors.
  const bool connects = within(c, {{0xB7, 0xB7},
                                   {0x203F, 0x2054},
                                   {0x30FB, 0x30FB},
                                   {0xFE33, 0xFE4F},
                                   {0xFF3F, 0xFF3F},
                                   {0xFF65, 0xFF65}});
  return !connects && !is_invisible(c) && ada::idna::valid_name_code_point(c, false);
}

bool is_unspaced(char32_t c) {
  return c >= 0xE00 && within(c, {{0xE00, 0x109F},
                                  {0x1780, 0x17FF},
                                  {0x3005, 0x3007},
                                  {0x3040, 0x312F},
                                  {0x31F0, 0x31FF},
                                  {0x3400, 0x9FFF},
                                  {0xF900, 0xFAFF},
                                  {0xFF66, 0xFF9F},
                                  {0x20000, 0x3FFFF}});
}

bool is_space(char32_t c) {
  if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
  return within(c, {{0x85, 0x85},
                    {0xA0, 0xA0},
                    {0x1680, 0x1680},
                    {0x2000, 0x200A},
                    {0x2028, 0x2029},
                    {0x202F, 0x202F},
                    {0x205F, 0x205F},
                    {0x3000, 0x3000}});
}

bool is_invisible(char32_t c) {
  if (c < 0xA0) return c < 0x20 || c >= 0x7F;
  // Unicode's default-ignorable characters, the line separators, the blank Braille cell and stray bytes.
  return within(
      c, {{0xAD, 0xAD},     {0x34F, 0x34F},     {0x61C, 0x61C},     {0x115F, 0x1160},   {0x17B4, 0x17B5},
          {0x180B, 0x180F}, {0x200B, 0x200F},   {0x2028, 0x202E},   {0x2060, 0x206F},   {0x2800, 0x2800},
          {0x3164, 0x3164}, {0xD800, 0xDFFF},   {0xFE00, 0xFE0F},   {0xFEFF, 0xFEFF},   {0xFFA0, 0xFFA0},
          {0xFFF0, 0xFFFC}, {0x13430, 0x1343F}, {0x1BCA0, 0x1BCA3}, {0x1D173, 0x1D17A}, {0xE0000, 0xE0FFF}});
}

std::string lower(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    const char32_t c = next(text, at);
    if (const char32_t small = lower(c); small != c) {
      append(out, small);
    } else {
      out += text.substr(start, at - start);
    }
  }
  return out;
}

std::string escape_line(std::string_view text) { return escape(text, Breaks::escape); }

std::string escape_lines(std::string_view text) { return escape(text, Breaks::keep); }

}  // namespace coatcheck::text
