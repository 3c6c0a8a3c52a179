#pragma once

// What the core can't find out for itself.

#include <filesystem>
#include <string>

namespace coatcheck {

/// 256 random bits, as hexadecimal digits.
[[nodiscard]] std::string new_secret();

/// Whether `name` is an IANA name that the machine knows, or a POSIX rule such as "JST-9".
[[nodiscard]] bool is_time_zone(const std::string& name);

/// The zone that TZ gives, else that of /etc/localtime, else "UTC".
[[nodiscard]] std::string machine_time_zone();

/// The program `coatcheck-worker` that belongs to this library or program. Throws `Error` if there is none.
[[nodiscard]] std::filesystem::path find_worker();

}  // namespace coatcheck
