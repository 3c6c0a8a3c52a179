#pragma once

// All that the hook's commands need from outside. The native program and the npm package each give one.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace coatcheck::hook {

/// The longest that the hook may take over an event. A client that gives up on it runs the call, so the
/// process must end first, with `failed`.
inline constexpr int deadline_seconds = 20;
/// The exit status that every client takes as a refusal, given a line on standard error.
inline constexpr int failed = 2;

/// Paths are UTF-8, with forward slashes on every system.
struct Process {
  std::vector<std::string> program;  ///< The absolute paths that start this program.
  std::string folder;                ///< The working directory.
  std::string home;
  std::int64_t now = 0;  ///< In milliseconds since 1970.
  bool on_windows = false;
};

struct Ran {
  int status = 0;
  std::string output;  ///< Standard output and standard error.
};

/// Each function throws `Error` with the path and the cause. Those that write make the folders above the
/// file, and what is new is open to its owner only.
class Machine {
 public:
  virtual ~Machine() = default;

  [[nodiscard]] virtual const Process& process() = 0;
  /// Empty if it is not set.
  [[nodiscard]] virtual std::string variable(const std::string& name) = 0;

  /// Nothing if the file does not exist.
  [[nodiscard]] virtual std::optional<std::string> read(const std::string& path) = 0;
  /// In one step, so that a killed process leaves the old text or the new. The file keeps its permissions.
  virtual void replace(const std::string& path, std::string_view text) = 0;
  virtual void append(const std::string& path, std::string_view text) = 0;
  /// Does nothing if the file does not exist.
  virtual void remove(const std::string& path) = 0;
  /// `path` from the folder `base`, with its links followed as far as they lead. It need not exist.
  [[nodiscard]] virtual std::string resolve(const std::string& base, const std::string& path) = 0;
  /// The files in a folder and in those below it. Nothing if `path` is no folder.
  [[nodiscard]] virtual std::optional<std::vector<std::string>> files_under(const std::string& path) = 0;

  /// Opens or creates a file for the two functions below, and returns its size. Waits until no other
  /// process has it open in this way. It stays open until the process ends.
  virtual std::uint64_t open_locked(const std::string& path) = 0;
  /// Fewer bytes at the end of the file.
  [[nodiscard]] virtual std::string read_at(std::uint32_t offset, std::uint32_t size) = 0;
  virtual void write_at(std::uint32_t offset, std::string_view bytes) = 0;

  /// Runs a line of sh, or of PowerShell on Windows, for at most a minute.
  [[nodiscard]] virtual Ran run(const std::string& line, std::string_view input) = 0;
  /// Writes to standard output.
  virtual void write(std::string_view text) = 0;
  /// Writes to standard error.
  virtual void warn(std::string_view text) = 0;
  /// A line of standard input; empty at its end.
  [[nodiscard]] virtual std::string read_line() = 0;
};

}  // namespace coatcheck::hook
