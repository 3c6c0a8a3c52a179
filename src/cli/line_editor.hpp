#pragma once

#include <memory>
#include <optional>

#include "cli/console.hpp"
#include "cli/output.hpp"

struct editline;
struct history;

namespace coatcheck::cli {

/// Reads a chat's sentences and notes at a terminal, with editing keys and a history that is never saved.
class LineEditor {
 public:
  /// It draws on the terminal of `screen`.
  explicit LineEditor(Stream screen);

  /// Returns a line, the end of input, or an interrupt if a `Console` is handling Ctrl-C.
  [[nodiscard]] Console::Event read(const char* prompt);
  /// Returns the console's next interrupt or wake, or nothing once a key is pressed, which `read` gets.
  [[nodiscard]] std::optional<Console::Event> wait_for_key(Console& console);

 private:
  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
};

}  // namespace coatcheck::cli
