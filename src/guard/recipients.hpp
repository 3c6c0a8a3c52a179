#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "guard/memory.hpp"
#include "kernel/user.hpp"

namespace coatcheck::guard {

/// Who may be sent to. A recipient need not be a mail address, so whole texts are kept.
class Recipients {
 public:
  explicit Recipients(Memory& memory) : memory_(memory) {}

  /// Adds trusted `words`. No name in `echoes`, which is in lower case, counts among them.
  void add(std::string_view words, std::string_view echoes = {});
  /// Adds a trusted tool's `result`, less what it may echo: its `arguments`, and what the model `wrote`.
  void add_result(std::string_view result, std::string_view arguments);
  /// The model gave `text` to a tool, which might store it.
  void wrote(std::string_view text);
  /// Requires a name that is in lower case and not empty.
  [[nodiscard]] bool knows(const std::string& recipient);

  std::size_t count = 0;  ///< Of the texts in memory.

 private:
  struct Source {
    User words;
    std::string text;  ///< In lower case.
    std::string echoes;
  };

  Memory& memory_;
  std::vector<Source> sources_;  ///< As many as have been read back.
};

}  // namespace coatcheck::guard
