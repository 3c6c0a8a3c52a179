#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace coatcheck::guard {

/// The hosts that only the user or their organisation runs.
class OwnHosts {
 public:
  OwnHosts() = default;
  /// Each is a host or `*.` and a domain, with or without a port. Throws `Error`.
  explicit OwnHosts(const std::vector<std::string>& patterns);

  /// Whether `target`, a URL or a bare host, leads to one of them however a tool's parser reads it.
  [[nodiscard]] bool has(std::string_view target) const;

 private:
  struct Pattern {
    std::string host;  ///< It starts with a dot if it stands for the names under it.
    std::string port;  ///< Empty for any.
  };

  std::vector<Pattern> patterns_;
  bool has_loopback_ = false;
};

/// The URLs in the path, query and fragment of `url`, which its server might follow.
[[nodiscard]] std::vector<std::string> urls_inside(std::string_view url);

}  // namespace coatcheck::guard
