#pragma once

// What the core can't find out for itself.

#include <filesystem>
#include <string>

namespace coatcheck {

/// 256 random bits, as hexadecimal digits.
[[nodiscard]] std::string new_secret();

/// From TZ, else from /etc/localtime or /etc/timezone, else "UTC".
[[nodiscard]] std::string machine_time_zone();

/// The program `coatcheck-worker` that belongs to this library or program. Throws `Error` if there is none.
[[nodiscard]] std::filesystem::path find_worker();

}  // namespace coatcheck
