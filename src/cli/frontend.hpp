#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "cli/console.hpp"
#include "coatcheck/conversation.hpp"

namespace coatcheck::cli {

/// Shows a turn to the user, and passes on their answers, notes and stops. It must outlive the
/// conversation that it is attached to.
class Frontend {
 public:
  Frontend() = default;
  virtual ~Frontend() = default;
  Frontend(const Frontend&) = delete;
  Frontend& operator=(const Frontend&) = delete;

  /// Sets the handlers for cards and events.
  void attach(Options& options);

  /// Calls `turn`, which runs or resumes `conversation`, and listens to the user until it ends.
  /// Ctrl-C stops it, and the end of input is a no. Shows the result, and returns it.
  Result play(Conversation& conversation, Console& console, const std::function<Result()>& turn);

 protected:
  /// The id of the card that was shown last, if it is still open.
  [[nodiscard]] std::optional<std::string> card_on_show() const;
  void react(const Console::Event& event, Conversation& conversation);

 private:
  /// Called on the turn's thread; the rest on the thread that calls `play`.
  virtual void show_event(const JsonObject& event) = 0;
  virtual void show_card(const Card& card, Console& console) = 0;
  virtual void show_result(const Result& result) = 0;
  virtual void show_problem(std::string_view text) = 0;
  /// Reacts to one event of the console while no card is open.
  virtual void listen_between_cards(Console& console, Conversation& conversation) = 0;
  virtual void take_line(const std::string& line, Conversation& conversation) = 0;
  /// The card on show is about to be closed by something other than a line.
  virtual void end_prompt() {}

  struct Offer {
    Card card;
    std::stop_token closed;
  };

  void listen(Conversation& conversation);
  void show_new_card();

  Console* console_ = nullptr;
  std::atomic<bool> started_ = false;
  std::atomic<bool> finished_ = false;
  bool input_ended_ = false;
  std::optional<Offer> shown_;
  std::mutex mutex_;
  std::optional<Offer> offered_;  ///< Under `mutex_`.
};

[[nodiscard]] inline int exit_status(Status status) { return status == Status::ok ? 0 : 1; }

}  // namespace coatcheck::cli
