#pragma once

#include <atomic>
#include <cstdint>

#include "cli/frontend.hpp"
#include "cli/output.hpp"

namespace coatcheck::cli {

/// Whether `line` is a slash and one word, like "/resume".
[[nodiscard]] bool is_chat_command(std::string_view line);

/// Plain text, for a person. The answer goes to standard output, and all else to `progress`.
class TerminalFrontend final : public Frontend {
 public:
  /// Whether a line that is not a yes or a no is a note. If not, it is a no.
  enum class Notes : std::uint8_t { off, on };

  TerminalFrontend(Stream progress, Notes notes) : progress_(progress), notes_(notes) {}

 private:
  void show_event(const JsonObject& event) override;
  void show_card(const Card& card, Console& console) override;
  void show_result(const Result& result) override;
  void show_problem(std::string_view text) override;
  [[nodiscard]] bool listens_throughout() const override { return notes_ == Notes::on; }
  void take_line(const std::string& line, Conversation& conversation) override;
  void end_prompt() override;

  void take_note(const std::string& text, Conversation& conversation);
  /// Shows progress. A line that is too wide goes on behind `margin`.
  void say(std::string_view text, std::string_view margin = "");
  /// Leaves one blank line after what was said.
  void end_paragraph();

  Stream progress_;
  Notes notes_;
  std::atomic<bool> in_paragraph_ = false;
};

}  // namespace coatcheck::cli
