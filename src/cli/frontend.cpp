#include "cli/frontend.hpp"

#include <future>
#include <thread>
#include <utility>

namespace coatcheck::cli {

void Frontend::attach(Options& options) {
  options.on_event = [this](const JsonObject& event) {
    show_event(event);
    if (event.at("event") != "start") return;
    started_ = true;
    console_->wake();
  };
  options.on_card = [this](const Card& card, std::stop_token closed) {
    const std::lock_guard lock(mutex_);
    if (closed.stop_requested()) return Answer::later;  // It must not take the place of a newer card.
    offered_ = Offer{card, std::move(closed)};
    console_->wake();
    return Answer::later;
  };
}

Result Frontend::play(Conversation& conversation, Console& console, const std::function<Result()>& turn) {
  console_ = &console;
  console.drop_signals();
  started_ = finished_ = input_ended_ = false;
  std::packaged_task<Result()> task(turn);
  std::future<Result> outcome = task.get_future();
  {
    const std::jthread runner([&] {
      task();
      finished_ = true;
      console.wake();
    });
    try {
      listen(conversation);
    } catch (...) {
      conversation.stop();
      throw;
    }
  }
  Result result = outcome.get();
  show_result(result);
  return result;
}

std::optional<std::string> Frontend::card_on_show() const {
  if (!shown_ || shown_->closed.stop_requested()) return std::nullopt;
  return shown_->card.id;
}

void Frontend::listen(Conversation& conversation) {
  // A note or a stop that comes before the turn has started would be lost.
  bool interrupted = false;
  while (!started_ && !finished_) interrupted |= console_->wait().kind == Console::Event::Kind::interrupt;
  if (interrupted) conversation.stop();

  while (!finished_) {
    show_new_card();
    const std::optional<std::string> card = card_on_show();
    if (card && input_ended_) {
      end_prompt();
      conversation.answer(*card, Answer::no);
    }
    if (card || input_ended_) {
      react(input_ended_ ? console_->wait() : console_->read(), conversation);
    } else {
      listen_between_cards(*console_, conversation);
    }
  }
}

void Frontend::show_new_card() {
  {
    const std::lock_guard lock(mutex_);
    if (!offered_) return;
    shown_ = std::exchange(offered_, std::nullopt);
  }
  if (card_on_show()) show_card(shown_->card, *console_);
}

void Frontend::react(const Console::Event& event, Conversation& conversation) {
  using enum Console::Event::Kind;
  switch (event.kind) {
    case line:
      try {
        take_line(event.line, conversation);
      } catch (const Error& error) {
        show_problem(error.what());
      }
      break;
    case line_too_long:
      show_problem("the line is longer than 1 MiB");
      break;
    case end_of_input:
      input_ended_ = true;
      break;
    case interrupt:
      end_prompt();
      conversation.stop();
      break;
    case wake:
      break;
  }
}

}  // namespace coatcheck::cli
