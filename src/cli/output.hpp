#pragma once

#include <cstdint>
#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck::cli {

enum class Stream : std::uint8_t { out, err };

/// Writes `text` at once and whole, with its control and invisible characters escaped. Safe from any
/// thread. Throws `Error` if standard output can't be written.
void print(Stream stream, std::string_view text);

/// Writes one line of JSON to standard output, with invisible characters as `\uXXXX`.
void print_json(const Json& value);

/// Writes "coatcheck: " and `message`, on one line, to standard error.
void complain(std::string_view message);

}  // namespace coatcheck::cli
