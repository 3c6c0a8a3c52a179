#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hook/machine.hpp"

namespace coatcheck::hook {

/// What a call does with a path.
enum class Use : std::uint8_t {
  mentions,  ///< It stands inside a longer text, such as a program.
  names,     ///< It is a whole argument.
  removes,   ///< It is moved or deleted, with all that is below it.
};

/// The hook's own files. Case is ignored, as it is by the file systems of macOS and Windows.
class GuardedPaths {
 public:
  /// `folder` is the call's working directory.
  GuardedPaths(Machine& machine, const std::string& config, const std::string& folder);

  /// Relative paths may also start from `folder`, which may itself be relative.
  void enter(std::string_view folder);
  /// Whether using `path`, which may have `~`, `$HOME` and wildcards, may change a guarded file.
  [[nodiscard]] bool is_touched(std::string_view path, Use use) const;
  /// Whether the hook is installed in a project, where Git may clear its files away.
  [[nodiscard]] bool is_in_project() const { return is_in_project_; }
  [[nodiscard]] bool is_on_windows() const { return machine_.process().on_windows; }

 private:
  using Steps = std::vector<std::string>;
  struct Guarded {
    Steps steps;
    bool with_folder;  ///< To name its folder is enough, as in `cp settings.json .claude`.
  };

  void add(const std::string& path, bool with_folder);
  [[nodiscard]] std::string spelled_out(std::string_view path) const;
  [[nodiscard]] bool matches(const Steps& steps, Use use) const;

  Machine& machine_;
  std::vector<std::string> folders_;  ///< The working directory, then those that were entered.
  std::vector<Guarded> guarded_;
  std::vector<Steps> endings_;  ///< Guarded in any folder.
  bool is_in_project_;
};

}  // namespace coatcheck::hook
