#pragma once

// The part of the state that grows. It is saved as pages of text that are searched and added to, and never
// parsed, so that opening and saving a state costs no more than copying its bytes.

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "coatcheck/guard.hpp"

namespace coatcheck::guard {

/// A table of texts. A saved page holds digests of the keys, not the keys.
class Memory {
 public:
  /// `pages` is null or from `save`. New entries go to `archive`, if there is one. Throws `Error`.
  explicit Memory(const Json& pages = nullptr, GuardArchive* archive = nullptr);

  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void keep(std::string key, std::string value);

  /// Hands the new entries to the archive, if there is one.
  void flush();
  [[nodiscard]] bool is_archived() const { return archive_ != nullptr; }
  /// All that is not in the archive, and `more`. Equal histories give equal text.
  [[nodiscard]] JsonArray save(const std::vector<std::pair<std::string, std::string>>& more) const;

 private:
  std::vector<std::string> pages_;
  std::unordered_map<std::string, std::string> fresh_;
  GuardArchive* archive_;
};

}  // namespace coatcheck::guard
