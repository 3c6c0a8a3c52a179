#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace coatcheck::guard {

/// Who may be sent to. A recipient need not be a mail address, so whole texts are kept, in lower case.
struct Recipients {
  /// Adds a message of the user's.
  void add_words(std::string_view message);
  /// Adds a trusted tool's `result`, less what it may echo: its `arguments`, and what the model `wrote`.
  void add_result(std::string_view result, std::string_view arguments);
  /// The model gave `text` to a tool, which might store it.
  void wrote(std::string_view text);
  /// Requires a name that is in lower case and not empty.
  [[nodiscard]] bool knows(const std::string& recipient) const;

  std::set<std::pair<std::string, std::string>> sources;  ///< Each text, with the text that it may echo.
  std::set<std::string> written;                          ///< Mail addresses.
};

}  // namespace coatcheck::guard
