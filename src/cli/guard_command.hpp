#pragma once

#include <filesystem>
#include <optional>

namespace coatcheck::cli {

struct GuardCommand {
  std::optional<std::filesystem::path> config;  ///< Without it, coatcheck.toml if there is one.
  bool approvals = false;
  std::optional<std::filesystem::path> audit;  ///< Without it, refusals are audited on standard error.
};

/// `coatcheck guard`: answers each line of standard input until it ends, and returns the exit status.
/// Throws `Error` for a bad configuration or an audit file that can't be written.
[[nodiscard]] int guard_command(const GuardCommand& command);

}  // namespace coatcheck::cli
