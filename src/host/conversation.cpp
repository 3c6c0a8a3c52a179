#include "coatcheck/conversation.hpp"

#include <chrono>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <thread>
#include <utility>
#include <variant>

#include "host/callbacks.hpp"
#include "host/driver.hpp"

namespace coatcheck {
namespace {

/// How long a callback whose token was stopped may take before the turn goes on without it.
constexpr std::chrono::milliseconds grace{50};

/// One thread's time at the wheel. It runs every step and callback itself, so a call costs no switch
/// of threads. The caller of `run` only watches, and starts another shift if this one gets stuck.
class Shift {
 public:
  Shift(Driver& driver, const Callbacks& callbacks)
      : driver_(driver), callbacks_(callbacks), thread_([this] { work(); }) {}

  /// Returns the turn's result, or nothing if the thread is stuck in a callback and must be replaced.
  std::optional<Result> watch(std::exception_ptr& error) {
    std::unique_lock lock(mutex_);
    while (!over_ && !replaced_) {
      changed_.wait(lock, [&] { return over_ || overdue_; });
      replaced_ = !changed_.wait_for(lock, grace, [&] { return over_ || !overdue_; });
    }
    if (!error) error = error_;
    if (replaced_) return std::nullopt;
    return std::move(result_);
  }

  /// Whether the thread was replaced and has since come back, so that it can be joined at once.
  [[nodiscard]] bool has_retired() {
    const std::lock_guard lock(mutex_);
    return replaced_ && over_;
  }

 private:
  void work() {
    while (advance()) {
    }
    const std::lock_guard lock(mutex_);
    over_ = true;
    changed_.notify_one();
  }

  /// Takes one step, and returns whether this thread is to take another.
  bool advance() {
    Driver::Step step;
    try {
      step = driver_.next();
    } catch (...) {
      keep_error();
      return false;
    }
    if (auto* done = std::get_if<Done>(&step.request)) {
      result_ = std::move(done->result);
      return false;
    }
    serve(step);
    const std::lock_guard lock(mutex_);
    if (std::exchange(overdue_, false)) changed_.notify_one();
    return !replaced_;
  }

  void serve(const Driver::Step& step) {
    const std::stop_callback on_closed(step.closed, [this] {
      const std::lock_guard lock(mutex_);
      overdue_ = true;
      changed_.notify_one();
    });
    if (step.closed.stop_requested()) return;
    const auto* shown = std::get_if<ShowCard>(&step.request);
    if (shown == nullptr) {
      driver_.reply(step.number, callbacks_.serve(step.request, step.closed));
      return;
    }
    try {
      driver_.answer(shown->card.id, callbacks_.show(shown->card, step.closed));
    } catch (...) {
      if (step.closed.stop_requested()) return;
      keep_error();
      driver_.stop();
    }
  }

  void keep_error() {
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = std::current_exception();
  }

  Driver& driver_;
  const Callbacks& callbacks_;
  Result result_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::exception_ptr error_;
  bool overdue_ = false;  ///< The thread is in a callback whose request is closed.
  bool replaced_ = false;
  bool over_ = false;

  std::jthread thread_;  // Last, so that it starts after the rest and is joined before it.
};

Options without_needless_attempts(Options options) {
  // With nobody to write another plan, the status should be the first plan's own failure.
  if (!options.planner) options.limits.attempts = 1;
  return options;
}

}  // namespace

class Conversation::Runner {
 public:
  explicit Runner(Options options) : driver(options), callbacks(std::move(options)) {}

  /// Drives the turn that has just begun to its end.
  Result finish() {
    std::exception_ptr error = announce();
    while (true) {
      auto shift = std::make_unique<Shift>(driver, callbacks);
      std::optional<Result> result = shift->watch(error);
      if (result && error) std::rethrow_exception(error);
      if (result) return std::move(*result);
      const std::lock_guard lock(mutex_);
      left_behind_.remove_if([](const auto& earlier) { return earlier->has_retired(); });
      left_behind_.push_back(std::move(shift));
    }
  }

  Driver driver;
  const Callbacks callbacks;

 private:
  std::exception_ptr announce() {
    try {
      callbacks.report({{"event", "start"}});
      return nullptr;
    } catch (...) {
      driver.stop();
      return std::current_exception();
    }
  }

  std::mutex mutex_;
  std::list<std::unique_ptr<Shift>> left_behind_;
};

Conversation::Conversation(Options options)
    : runner_(std::make_unique<Runner>(without_needless_attempts(std::move(options)))) {}

Conversation::~Conversation() = default;

Result Conversation::run(Turn turn) {
  if (!turn.plan && !runner_->callbacks.has_planner()) throw Error("a turn needs a planner or a plan");
  runner_->driver.begin(std::move(turn));
  return runner_->finish();
}

Result Conversation::run(std::string sentence) { return run(Turn{.sentence = std::move(sentence)}); }

bool Conversation::resumable() const { return runner_->driver.resumable(); }

Result Conversation::resume(std::map<std::string, Input> inputs) {
  runner_->driver.resume(std::move(inputs));
  return runner_->finish();
}

bool Conversation::note(std::string text) { return runner_->driver.note(std::move(text)); }

void Conversation::stop() { runner_->driver.stop(); }

bool Conversation::answer(std::string_view card_id, Answer answer) {
  return runner_->driver.answer(card_id, answer);
}

std::optional<Card> Conversation::open_card() const { return runner_->driver.open_card(); }

}  // namespace coatcheck
