#include "url/text.hpp"

#include <ada.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <iterator>
#include <span>
#include <tables.hpp>

namespace coatcheck::text {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;

/// A stray byte is read as a lone surrogate, which no valid text holds.
constexpr char32_t stray_bytes = 0xDC00;

bool within(char32_t c, std::span<const char32_t> bounds) {
  return (std::ranges::upper_bound(bounds, c) - bounds.begin()) % 2 == 1;
}

char32_t lower(char32_t c) {
  if (c < 0x80) return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
  if (!within(c, tables::capital)) return c;
  const std::u32string mapped = ada::idna::map({&c, 1});
  return mapped.size() == 1 && mapped[0] >= 0x80 ? mapped[0] : c;
}

constexpr char32_t zero_width_space = 0x200B;
constexpr char32_t non_joiner = 0x200C;
constexpr char32_t joiner = 0x200D;
constexpr char32_t text_style = 0xFE0E;
constexpr char32_t emoji_style = 0xFE0F;
constexpr char32_t keycap = 0x20E3;

/// Whether the invisible `c` is part of how its neighbours are written. Each rule needs a visible
/// neighbour of its own kind, so no run of them passes, and none stands within Latin text.
bool has_use(char32_t before, char32_t c, char32_t after) {
  const auto beside = [&](std::span<const char32_t> kind) {
    return !is_invisible(before) && (within(before, kind) || within(after, kind));
  };
  switch (c) {
    case joiner:
      return beside(tables::shaped) ||
             (within(before, tables::pictograph) && within(after, tables::pictograph));
    case non_joiner:
      return beside(tables::shaped);
    case zero_width_space:
      return is_unspaced(before) && is_unspaced(after);
    case 0x061C:  // The three marks of direction. Unlike the overrides, they reverse no letters.
    case 0x200E:
    case 0x200F:
      return beside(tables::right_to_left);
    case text_style:
    case emoji_style:
      return within(before, tables::emoji) && (before >= 0x80 || after == keycap);
    default:
      break;
  }
  // The other variation selectors, as far as Unicode has given them out.
  if (c >= 0x180B && c <= 0x180F) return within(before, tables::mongolian);
  if (c == 0xFE00 && within(before, tables::maths_symbol)) return true;
  return ((c >= 0xFE00 && c <= 0xFE02) || (c >= 0xE0100 && c <= 0xE011F)) &&
         within(before, tables::ideograph);
}

/// The length of the tags at the start of `text`, if they turn a black flag into that of England,
/// Scotland or Wales. Any other tags are hidden ASCII.
std::size_t flag_tags(std::string_view text) {
  for (const std::string_view region : {"gbeng\x7F", "gbsct\x7F", "gbwls\x7F"}) {
    std::string tags;
    for (const char c : region) append(tags, 0xE0000 + static_cast<char32_t>(c));
    if (text.starts_with(tags)) return tags.size();
  }
  return 0;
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
  return c < 0x80 ? is_alphanumeric(static_cast<char>(c)) : within(c, tables::word);
}

bool is_unspaced(char32_t c) { return c >= 0x80 && within(c, tables::unspaced); }

bool is_space(char32_t c) {
  return c < 0x80 ? c == ' ' || (c >= '\t' && c <= '\r') : within(c, tables::space);
}

bool is_invisible(char32_t c) { return c < 0x7F ? c < ' ' : within(c, tables::invisible); }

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

std::string escape_line(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    if (const char32_t c = next(text, at); is_invisible(c)) {
      append_escape(out, c);
    } else {
      out += text.substr(start, at - start);
    }
  }
  return out;
}

std::string escape_lines(std::string_view text) {
  constexpr char32_t black_flag = 0x1F3F4;
  std::string out;
  out.reserve(text.size());
  char32_t before = ' ';
  for (std::size_t at = 0; at < text.size();) {
    if (text.substr(at).starts_with("\r\n")) ++at;
    const std::size_t start = at;
    const char32_t c = next(text, at);
    if (c == black_flag) at += flag_tags(text.substr(at));
    std::size_t ahead = at;
    const bool stays = !is_invisible(c) || c == '\n' || c == '\t' ||
                       has_use(before, c, at < text.size() ? next(text, ahead) : U' ');
    if (stays) {
      out += text.substr(start, at - start);
    } else {
      append_escape(out, c);
    }
    // An emoji with its selector is still one that can be joined to the next.
    if (!stays || c != emoji_style || !text.substr(at).starts_with("\u200D"))
      before = c == '\n' || c == '\t' ? U' ' : c;
  }
  return out;
}

std::size_t utf16_length(std::string_view text) {
  std::size_t units = 0;
  for (const unsigned char byte : text) units += ((byte & 0xC0U) != 0x80U ? 1 : 0) + (byte >= 0xF0U ? 1 : 0);
  return units;
}

}  // namespace coatcheck::text
