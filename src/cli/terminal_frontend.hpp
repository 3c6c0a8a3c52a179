#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "cli/card_dialog.hpp"
#include "cli/frontend.hpp"
#include "cli/line_editor.hpp"
#include "cli/output.hpp"

namespace coatcheck::cli {

/// Whether `line` is a slash and one word, like "/resume".
[[nodiscard]] bool is_chat_command(std::string_view line);

enum class Steps : std::uint8_t {
  counted,  ///< On one changing line, if there is a terminal.
  listed,   ///< Each on a line of its own, with its result's label.
};

/// Plain text, for a person. The answer goes to standard output, and all else to `progress`.
class TerminalFrontend final : public Frontend {
 public:
  /// `notes` reads the user's notes, and must outlive this. Without it there are none, and at a card
  /// a line that is none of the choices is a no.
  TerminalFrontend(Stream progress, Steps steps, LineEditor* notes = nullptr)
      : progress_(progress),
        steps_(steps),
        notes_(notes),
        dialog_(progress, notes != nullptr ? CardDialog::Notes::taken : CardDialog::Notes::none) {}

 private:
  void show_event(const JsonObject& event) override;
  void show_card(const Card& card, Console& console) override;
  void show_result(const Result& result) override;
  void show_problem(std::string_view text) override;
  void listen_between_cards(Console& console, Conversation& conversation) override;
  void take_line(const std::string& line, Conversation& conversation) override;
  void end_prompt() override;

  void show_step(const JsonObject& step);
  void take_note(const std::string& text, Conversation& conversation);
  /// Shows progress. A line that is too wide goes on behind `margin`.
  void say(std::string_view text, std::string_view margin = "");
  /// Leaves one blank line after what was said.
  void end_paragraph();

  Stream progress_;
  Steps steps_;
  LineEditor* notes_;
  CardDialog dialog_;
  std::mutex typing_;            ///< Held while a note is typed, so that the turn waits at its next event.
  std::size_t steps_taken_ = 0;  ///< Under `typing_`.
  std::atomic<bool> in_paragraph_ = false;
};

}  // namespace coatcheck::cli
