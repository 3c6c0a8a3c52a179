#pragma once

#include <atomic>
#include <mutex>

#include "cli/frontend.hpp"
#include "cli/line_editor.hpp"
#include "cli/output.hpp"

namespace coatcheck::cli {

/// Whether `line` is a slash and one word, like "/resume".
[[nodiscard]] bool is_chat_command(std::string_view line);

/// Plain text, for a person. The answer goes to standard output, and all else to `progress`.
class TerminalFrontend final : public Frontend {
 public:
  /// `notes` reads the user's notes, and must outlive this. Without it there are none, and at a card
  /// anything but a yes is a no.
  explicit TerminalFrontend(Stream progress, LineEditor* notes = nullptr)
      : progress_(progress), notes_(notes) {}

 private:
  void show_event(const JsonObject& event) override;
  void show_card(const Card& card, Console& console) override;
  void show_result(const Result& result) override;
  void show_problem(std::string_view text) override;
  void listen_between_cards(Console& console, Conversation& conversation) override;
  void take_line(const std::string& line, Conversation& conversation) override;
  void end_prompt() override;

  void take_note(const std::string& text, Conversation& conversation);
  /// Shows progress. A line that is too wide goes on behind `margin`.
  void say(std::string_view text, std::string_view margin = "");
  /// Leaves one blank line after what was said.
  void end_paragraph();

  Stream progress_;
  LineEditor* notes_;
  std::mutex typing_;  ///< Held while a note is typed, so that the turn waits at its next event.
  std::atomic<bool> in_paragraph_ = false;
};

}  // namespace coatcheck::cli
