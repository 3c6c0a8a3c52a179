#pragma once

#include <memory>

#include "cli/console.hpp"

struct editline;
struct history;

namespace coatcheck::cli {

/// The prompt of a chat at a terminal, with editing keys and a history that is never saved.
class LineEditor {
 public:
  LineEditor();

  /// Returns a line, the end of input, or an interrupt if a `Console` is handling Ctrl-C.
  [[nodiscard]] Console::Event read();

 private:
  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
};

}  // namespace coatcheck::cli
