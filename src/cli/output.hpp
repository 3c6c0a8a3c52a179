#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck::cli {

enum class Stream : std::uint8_t { out, err };

/// Writes `text` at once and whole, with its control and invisible characters escaped. Safe from any
/// thread. Throws `Error` if standard output can't be written.
void print(Stream stream, std::string_view text);

/// Shows one line in place of the last, if the stream has a terminal that can. The next write wipes it.
void show_status(Stream stream, std::string_view line);
void clear_status();

/// The width of the stream's terminal, or nothing if it has none.
[[nodiscard]] std::optional<std::size_t> columns_of(Stream stream);

/// `text` with each line that is too wide for the stream's terminal broken, after a space if it has one,
/// and continued behind `margin`. No character is dropped.
[[nodiscard]] std::string folded(Stream stream, std::string_view text, std::string_view margin = "");

/// Writes one line of JSON to standard output, with invisible characters as `\uXXXX`.
void print_json(const Json& value);

/// Writes "coatcheck: " and `message`, on one line, to standard error.
void complain(std::string_view message);

}  // namespace coatcheck::cli
