#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "kernel/user.hpp"

namespace coatcheck::guard {

/// Who may be sent to. A recipient need not be a mail address, so whole texts are kept.
struct Recipients {
  /// Adds trusted `words`. No name in `echoes`, which is in lower case, counts among them.
  void add(std::string_view words, std::string_view echoes = {});
  /// Adds a trusted tool's `result`, less what it may echo: its `arguments`, and what the model `wrote`.
  void add_result(std::string_view result, std::string_view arguments);
  /// The model gave `text` to a tool, which might store it.
  void wrote(std::string_view text);
  /// Requires a name that is in lower case and not empty.
  [[nodiscard]] bool knows(const std::string& recipient) const;

  std::map<std::pair<std::string, std::string>, User> sources;  ///< By words and echoes.
  std::set<std::string> written;                                ///< Mail addresses.
};

}  // namespace coatcheck::guard
