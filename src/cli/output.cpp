#include "cli/output.hpp"

#include <array>
#include <cstdio>
#include <string>

#include "host/files.hpp"
#include "url/text.hpp"

namespace coatcheck::cli {
namespace {

void write(Stream stream, std::string_view bytes) {
  std::FILE* const file = stream == Stream::out ? stdout : stderr;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (!written || std::fflush(file) != 0) {
    if (stream == Stream::out) throw_file_error("write", "standard output");
  }
}

std::string json_escape(char32_t c) {
  if (c > 0xFFFF) return json_escape(0xD800 + ((c - 0x10000) >> 10)) + json_escape(0xDC00 + (c & 0x3FF));
  std::array<char, 8> digits{};
  std::snprintf(digits.data(), digits.size(), "\\u%04x", static_cast<unsigned>(c));
  return digits.data();
}

}  // namespace

void print(Stream stream, std::string_view text) { write(stream, text::escape_lines(text)); }

void print_json(const Json& value) {
  const std::string json = to_text(value);
  std::string line;
  line.reserve(json.size() + 1);
  for (std::size_t at = 0; at < json.size();) {
    if (json[at] >= ' ' && json[at] <= '~') {
      line += json[at++];
      continue;
    }
    // Anything else is inside a string, where an escape means the same.
    const std::size_t start = at;
    const char32_t c = text::next(json, at);
    line += text::is_invisible(c) ? json_escape(c) : json.substr(start, at - start);
  }
  write(Stream::out, line += '\n');
}

void complain(std::string_view message) {
  write(Stream::err, "coatcheck: " + text::escape_line(message) + "\n");
}

}  // namespace coatcheck::cli
