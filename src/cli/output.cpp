#include "cli/output.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <mutex>
#include <string>
#include <utility>

#include "host/files.hpp"
#include "url/text.hpp"

namespace coatcheck::cli {
namespace {

void put(Stream stream, std::string_view bytes) {
  std::FILE* const file = stream == Stream::out ? stdout : stderr;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (!written || std::fflush(file) != 0) {
    if (stream == Stream::out) throw_file_error("write", "standard output");
  }
}

std::mutex screen;
std::optional<Stream> status_shown;  ///< Under `screen`.

/// Requires `screen`.
void wipe_status() {
  if (const std::optional<Stream> stream = std::exchange(status_shown, std::nullopt))
    put(*stream, "\r\x1b[K");
}

void write(Stream stream, std::string_view bytes) {
  const std::lock_guard lock(screen);
  wipe_status();
  put(stream, bytes);
}

std::string json_escape(char32_t c) {
  if (c > 0xFFFF) return json_escape(0xD800 + ((c - 0x10000) >> 10)) + json_escape(0xDC00 + (c & 0x3FF));
  std::array<char, 8> digits{};
  std::snprintf(digits.data(), digits.size(), "\\u%04x", static_cast<unsigned>(c));
  return digits.data();
}

/// Errs on the wide side: a row that ends early does no harm.
std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char32_t c = text::next(text, at);
    const int cells = c == '\t' ? 8 : ::wcwidth(static_cast<wchar_t>(c));
    width += cells < 0 ? 2 : static_cast<std::size_t>(cells);
  }
  return width;
}

/// The size of the first row of `text` when `used` columns are taken. The row does not end after a
/// space in the first `margin` columns, and holds at least one character.
std::size_t first_row(std::string_view text, std::size_t used, std::size_t margin, std::size_t columns) {
  std::size_t after_space = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    const char32_t c = text::next(text, at);
    if (c == '\n') return at;
    used += width_of(text.substr(start, at - start));
    if (used > columns && start > 0) return after_space > 0 ? after_space : start;
    if (c == ' ' && used > margin) after_space = at;
  }
  return text.size();
}

}  // namespace

void print(Stream stream, std::string_view text) { write(stream, text::escape_lines(text)); }

void show_status(Stream stream, std::string_view line) {
  const std::optional<std::size_t> columns = columns_of(stream);
  const char* const terminal = std::getenv("TERM");
  if (!columns || terminal == nullptr || std::string_view(terminal) == "dumb") return;
  const std::string escaped = text::escape_line(line);
  const std::lock_guard lock(screen);
  status_shown = stream;
  put(stream, "\r" + escaped.substr(0, first_row(escaped, 1, 0, *columns)) + "\x1b[K");
}

void clear_status() {
  const std::lock_guard lock(screen);
  wipe_status();
}

std::optional<std::size_t> columns_of(Stream stream) {
  winsize window{};
  if (::ioctl(stream == Stream::out ? STDOUT_FILENO : STDERR_FILENO, TIOCGWINSZ, &window) != 0)
    return std::nullopt;
  return window.ws_col > 0 ? window.ws_col : 80;
}

std::string folded(Stream stream, std::string_view text, std::string_view margin) {
  const std::optional<std::size_t> columns = columns_of(stream);
  if (!columns) return std::string(text);
  const std::size_t indent = width_of(margin);
  std::string rows;
  for (bool continued = false; !text.empty();) {
    if (continued) rows.append("\n").append(margin);
    const std::size_t size = first_row(text, continued ? indent : 0, indent, *columns);
    rows += text.substr(0, size);
    text.remove_prefix(size);
    continued = !rows.ends_with('\n');
  }
  return rows;
}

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
