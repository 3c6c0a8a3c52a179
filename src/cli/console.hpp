#pragma once

#include <csignal>
#include <cstdint>
#include <optional>
#include <string>

#include "host/files.hpp"

namespace coatcheck::cli {

/// The user's side of the process: lines of standard input, and Ctrl-C. It handles SIGINT for as
/// long as it lives, so there can be only one at a time.
class Console {
 public:
  struct Event {
    enum class Kind : std::uint8_t { line, line_too_long, end_of_input, interrupt, wake } kind;
    std::string line;  ///< Without its line ending or a byte-order mark.
  };

  Console();
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  [[nodiscard]] static bool is_terminal();

  /// Waits for an event of any kind. A terminal can give more lines after an end of input.
  [[nodiscard]] Event read();
  /// Waits for an interrupt or a wake, and leaves standard input alone.
  [[nodiscard]] Event wait();
  /// The same, but returns nothing as soon as standard input can be read.
  [[nodiscard]] std::optional<Event> wait_for_input();
  /// Makes the three above return, now or when it is next called. Safe from any thread.
  void wake();

  /// Drops all that was typed at a terminal so far, whole lines and parts of one.
  void drop_type_ahead();
  /// Drops interrupts and wakes that nobody waited for.
  void drop_signals();

 private:
  [[nodiscard]] std::optional<Event> take_signal();
  [[nodiscard]] std::optional<Event> take_line();
  [[nodiscard]] bool fill_buffer();

  Descriptor signals_in_;
  Descriptor signals_out_;
  struct sigaction earlier_handler_{};
  std::string buffer_;
  bool overflowed_ = false;  ///< The start of the current line was dropped.
};

}  // namespace coatcheck::cli
