#include "coatcheck/conversation.hpp"

#include <chrono>
#include <condition_variable>
#include <exception>
#include <future>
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
constexpr std::chrono::milliseconds handover_wait{50};

/// The threads that serve requests in the background. The core bounds how many are busy at once.
class Crew {
 public:
  Crew(Driver& driver, const Callbacks& callbacks) : driver_(driver), callbacks_(callbacks) {}

  void serve(Driver::Step step) {
    const std::lock_guard lock(mutex_);
    jobs_.remove_if(
        [](const auto& job) { return job.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
    const std::uint64_t number = step.number;
    try {
      jobs_.push_back(std::async(std::launch::async, [this, step = std::move(step)] {
        driver_.reply(step.number, callbacks_.serve(step.request, step.closed));
      }));
    } catch (const std::system_error& error) {
      driver_.reply(number, Failure{std::string("cannot start a thread: ") + error.what()});
    }
  }

 private:
  Driver& driver_;
  const Callbacks& callbacks_;
  std::mutex mutex_;
  std::list<std::future<void>> jobs_;
};

/// One thread's time at the wheel. It runs every step and callback itself, so a call costs no switch
/// of threads. The caller of `run` only watches, and starts another shift if this one gets stuck.
class Shift {
 public:
  Shift(Driver& driver, const Callbacks& callbacks, Crew& crew)
      : driver_(driver), callbacks_(callbacks), crew_(crew), thread_([this] { work(); }) {}

  /// Returns the turn's result, or nothing if the thread is stuck in a callback and must be replaced.
  std::optional<Result> watch(std::exception_ptr& error) {
    std::unique_lock lock(mutex_);
    while (!over_ && !replaced_) {
      changed_.wait(lock, [&] { return over_ || overdue_; });
      replaced_ = !changed_.wait_for(lock, handover_wait, [&] { return over_ || !overdue_; });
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
    if (step.beside) {
      crew_.serve(std::move(step));
      return true;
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
  Crew& crew_;
  Result result_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::exception_ptr error_;
  bool overdue_ = false;  ///< The thread is in a callback whose request is closed.
  bool replaced_ = false;
  bool over_ = false;

  std::jthread thread_;  // Last, so that it starts after the rest and is joined before it.
};

}  // namespace

class Conversation::Runner {
 public:
  explicit Runner(Options options) : driver(options), callbacks(std::move(options)) {}

  /// Drives the turn that has just begun to its end.
  Result finish() {
    std::exception_ptr error = announce();
    while (true) {
      auto shift = std::make_unique<Shift>(driver, callbacks, crew_);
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

  Crew crew_{driver, callbacks};
  std::mutex mutex_;
  std::list<std::unique_ptr<Shift>> left_behind_;
};

Conversation::Conversation(Options options) : runner_(std::make_unique<Runner>(std::move(options))) {}

Conversation::~Conversation() = default;

Result Conversation::run(Turn turn) {
  runner_->driver.begin(std::move(turn));
  return runner_->finish();
}

Result Conversation::run(std::string sentence) { return run(Turn{.sentence = std::move(sentence)}); }

bool Conversation::resumable() const { return runner_->driver.resumable(); }

Result Conversation::resume(std::map<std::string, Input> inputs) { return resume_with({std::move(inputs)}); }

Result Conversation::resume_with(Resumption given) {
  runner_->driver.resume(std::move(given));
  return runner_->finish();
}

bool Conversation::note(std::string text) { return runner_->driver.note(std::move(text)); }

void Conversation::stop() { runner_->driver.stop(); }

bool Conversation::answer(std::string_view card_id, const CardAnswer& answer) {
  return runner_->driver.answer(card_id, answer);
}

std::optional<Card> Conversation::open_card() const { return runner_->driver.open_card(); }

}  // namespace coatcheck
