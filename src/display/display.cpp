#include "display/display.hpp"

#include <array>
#include <charconv>
#include <utility>

#include "url/text.hpp"

namespace coatcheck {
namespace {

void write(const Json& json, std::string& out) {
  const char* separator = "";
  if (json.is_array()) {
    out += '[';
    for (const Json& item : json.get_array()) {
      out += std::exchange(separator, ", ");
      write(item, out);
    }
    out += ']';
  } else if (json.is_object()) {
    out += '{';
    for (const auto& [key, member] : json.get_object()) {
      out += std::exchange(separator, ", ") + to_text(Json(key)) + ": ";
      write(member, out);
    }
    out += '}';
  } else if (json.is_double()) {
    std::array<char, 32> digits{};
    out.append(digits.data(),
               std::to_chars(digits.data(), digits.data() + digits.size(), json.get_double()).ptr);
  } else {
    out += to_text(json);
  }
}

/// The first of the members `keys` that is a number or a short string.
std::string first_of(const Json& document, std::initializer_list<std::string_view> keys) {
  constexpr std::size_t longest = 300;
  if (!document.is_object()) return {};
  for (const std::string_view key : keys) {
    const Json* member = document.get_object().if_contains(key);
    if (member == nullptr) continue;
    if (member->is_number() || (member->is_string() && member->get_string().size() <= longest))
      return display(*member);
  }
  return {};
}

}  // namespace

std::string display(const Json& json) {
  if (json.is_string()) return std::string(json.get_string());
  std::string out;
  write(json, out);
  return out;
}

std::string unpadded(std::string_view text) {
  constexpr std::size_t longest_run = 24;
  constexpr std::size_t most_line_feeds = 3;
  std::string out;
  std::size_t shown = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    const char32_t first = text::next(text, at);
    const bool blank = text::is_space(first);
    if (!blank && !text::is_invisible(first)) continue;
    const std::size_t second = at;
    std::size_t length = 1;
    std::size_t line_feeds = first == '\n' ? 1 : 0;
    for (std::size_t ahead = at; ahead < text.size(); at = ahead, ++length) {
      const char32_t c = text::next(text, ahead);
      if (blank ? !text::is_space(c) : c != first) break;
      if (c == '\n') ++line_feeds;
    }
    if (length <= longest_run && line_feeds <= most_line_feeds) continue;
    out += text::escape_lines(text.substr(shown, start - shown)) + "[" + std::to_string(length);
    out += blank ? " blank characters]"
                 : " times " + text::escape_line(text.substr(start, second - start)) + "]";
    shown = at;
  }
  return out + text::escape_lines(text.substr(shown));
}

std::string safe_name(std::string_view name) { return shortened(name, 80); }

std::string shortened(std::string_view name, std::size_t kept) {
  std::size_t head = 0;
  std::size_t tail = name.size();
  for (std::size_t i = 0; i < kept && head < tail; ++i) {
    static_cast<void>(text::next(name, head));
    if (head < tail) static_cast<void>(text::previous(name, tail));
  }
  if (head >= tail) return unpadded(text::escape_line(name));
  return unpadded(text::escape_line(name.substr(0, head)) + "…" + text::escape_line(name.substr(tail)));
}

std::string id_of(const Json& document) {
  return first_of(document, {"id", "id_", "_id", "Id", "ID", "uid", "uuid"});
}

std::string title_of(const Json& document) {
  return first_of(document, {"filename", "title", "subject", "name", "summary"});
}

}  // namespace coatcheck
