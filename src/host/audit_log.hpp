#pragma once

#include <filesystem>
#include <mutex>

#include "coatcheck/json.hpp"
#include "host/files.hpp"

namespace coatcheck {

/// The audit line of a decision: `time` (RFC 3339 in UTC, now), then its members less `event`.
[[nodiscard]] JsonObject audit_line(const JsonObject& decision);

/// A file of JSON Lines that only grows. Several threads and processes may append to it at once.
class AuditLog {
 public:
  /// Opens the file, or creates it for its owner only. Throws `Error`.
  explicit AuditLog(std::filesystem::path path);

  /// Appends an `audit_line`. Throws `Error`, and then the call that it is about must not happen.
  void append(const JsonObject& line) const;

 private:
  std::filesystem::path path_;
  Descriptor file_;
  mutable std::mutex mutex_;
};

}  // namespace coatcheck
