// The core is used only under the mutex, and nothing that can block or call the app runs under it.
// That is what makes a note, a stop or an answer safe from any thread and from inside a callback.

#include "host/driver.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>
#include <variant>

#include "conversation/core.hpp"
#include "host/core_setup.hpp"
#include "host/machine.hpp"
#include "host/services.hpp"
#include "host/utf8.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

using Lock = std::unique_lock<std::mutex>;
using Tick = std::function<void()>;

constexpr std::chrono::milliseconds tick_period{50};

void repair(std::map<std::string, Input>& inputs) {
  for (auto& [name, input] : inputs) {
    if (!is_utf8(name)) throw Error("the name of an input is not UTF-8");
    repair_utf8(input.value);
    repair_utf8(input.label);
  }
}

void repair(Reply& reply) {
  if (auto* failure = std::get_if<Failure>(&reply)) return repair_utf8(failure->message);
  repair_utf8(std::get<Json>(reply));
}

Core open_core(const Options& options, const std::string& time_zone, const Storage& storage) {
  Setup setup = core_setup(options, time_zone, storage.key());
  if (!storage.saved()) return Core(std::move(setup));
  try {
    return {std::move(setup), *storage.saved()};
  } catch (const Error& error) {
    if (options.state_file.empty()) throw;
    throw Error("cannot open " + options.state_file.string() + ": " + error.what());
  }
}

/// Releases a lock for as long as it lives.
class Unlocked {
 public:
  explicit Unlocked(Lock& lock) : lock_(lock) { lock_.unlock(); }
  ~Unlocked() { lock_.lock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

 private:
  Lock& lock_;
};

}  // namespace

class Driver::State {
 public:
  State(const Options& options, const std::string& time_zone)
      : clock_(options.clock ? options.clock : std::chrono::system_clock::now),
        services_(options, time_zone),
        core_(open_core(options, time_zone, services_.storage())) {}

  [[nodiscard]] std::int64_t now_ms() const {
    return std::chrono::floor<std::chrono::milliseconds>(clock_().time_since_epoch()).count();
  }

  void start(const std::function<void(Core&)>& begin) {
    const Lock lock(mutex_);
    if (running_) throw Error("a turn is running");
    services_.prepare_workers();
    begin(core_);
    running_ = true;
  }

  template <typename Query>
  auto inspect(const Query& query) {
    const Lock lock(mutex_);
    return query(std::as_const(core_));
  }

  /// Applies a note, a stop or an answer, and tells whoever serves the open request if that closed it.
  bool interrupt(const std::function<bool(Core&)>& change) {
    Lock lock(mutex_);
    const bool accepted = running_ && change(core_);
    if (core_.request_number() == serving_) return accepted;
    const std::stop_source closed = std::exchange(closed_, std::stop_source(std::nostopstate));
    changed_.notify_one();
    lock.unlock();
    closed.request_stop();
    return accepted;
  }

  bool reply(std::uint64_t number, Reply reply) {
    const Lock lock(mutex_);
    if (number != handed_out_ || !core_.reply(number, std::move(reply))) return false;
    closed_ = std::stop_source(std::nostopstate);
    changed_.notify_one();
    return true;
  }

  Step next(const Tick& tick) {
    Lock lock(mutex_);
    if (!running_) throw Error("no turn is running");
    if (stepping_) throw Error("another call of `next` is under way");
    stepping_ = true;
    try {
      Step step = advance(lock, tick);
      stepping_ = false;
      return step;
    } catch (...) {
      stepping_ = false;
      throw;
    }
  }

 private:
  Step advance(Lock& lock, const Tick& tick) {
    await_reply(lock, tick);
    auto last_tick = std::chrono::steady_clock::now();
    while (true) {
      report_events(lock);
      closed_ = std::stop_source();
      serving_ = core_.request_number();
      Step step{serving_, core_.request(), closed_.get_token()};
      if (auto* done = std::get_if<Done>(&step.request)) {
        end_turn(done->result);
        return step;
      }
      if (!std::holds_alternative<AskWorker>(step.request) && !std::holds_alternative<Save>(step.request)) {
        handed_out_ = step.number;
        return step;
      }
      serve(step, lock, tick);
      if (tick && std::chrono::steady_clock::now() - last_tick > tick_period) {
        const Unlocked unlocked(lock);
        tick();
        last_tick = std::chrono::steady_clock::now();
      }
    }
  }

  void await_reply(Lock& lock, const Tick& tick) {
    const auto closed = [&] { return core_.request_number() != handed_out_; };
    if (!tick) changed_.wait(lock, closed);
    while (!closed() && !changed_.wait_for(lock, tick_period, closed)) {
      const Unlocked unlocked(lock);
      tick();
    }
    handed_out_.reset();
  }

  /// When this returns, the decision behind the open request is in the audit log, or the turn is ending.
  void report_events(Lock& lock) {
    for (auto events = core_.take_events(); !events.empty(); events = core_.take_events()) {
      bool well = false;
      {
        const Unlocked unlocked(lock);
        well = services_.report(events, trouble_);
      }
      if (!well) core_.stop();
    }
  }

  void serve(const Step& step, Lock& lock, const Tick& tick) {
    Reply reply;
    {
      const Unlocked unlocked(lock);
      reply = services_.serve(step.request, step.closed, tick);
    }
    // A worker's message needs no repair, because the core parses it strictly.
    if (std::holds_alternative<Failure>(reply)) repair(reply);
    const auto* question = std::get_if<AskWorker>(&step.request);
    if (!core_.reply(step.number, std::move(reply)) && question != nullptr) {
      services_.discard_worker(question->role);
    }
  }

  void end_turn(Result& result) {
    running_ = false;
    services_.prepare_workers();
    const Trouble trouble = std::exchange(trouble_, {});
    if (trouble.handler) std::rethrow_exception(trouble.handler);
    if (!trouble.audit) return;
    const std::string cause = "The audit log could not be written: " + text::escape_line(*trouble.audit);
    if (result.status == Status::stopped) {
      result = {.status = Status::blocked, .label = result.label, .text = cause};
    } else {
      result.text += "\n" + cause;
    }
  }

  const std::function<std::chrono::system_clock::time_point()> clock_;
  // These two belong to the thread that is inside `next`, if there is one.
  Services services_;
  Trouble trouble_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Core core_;
  bool running_ = false;       ///< From `begin` or `resume` until `next` has returned `Done`.
  bool stepping_ = false;      ///< A thread is inside `next`.
  std::uint64_t serving_ = 0;  ///< The request that `closed_` is for.
  std::stop_source closed_{std::nostopstate};
  std::optional<std::uint64_t> handed_out_;  ///< The request that the app is serving.
};

Driver::Driver(const Options& options)
    : state_(std::make_unique<State>(options,
                                     options.time_zone.empty() ? machine_time_zone() : options.time_zone)) {}

Driver::~Driver() = default;

void Driver::begin(Turn turn) {
  repair_utf8(turn.sentence);
  if (turn.plan) repair_utf8(*turn.plan);
  repair(turn.inputs);
  const std::int64_t now_ms = state_->now_ms();
  state_->start([&](Core& core) { core.begin(std::move(turn), now_ms); });
}

void Driver::resume(std::map<std::string, Input> inputs) {
  repair(inputs);
  state_->start([&](Core& core) { core.resume(std::move(inputs)); });
}

bool Driver::resumable() const {
  return state_->inspect([](const Core& core) { return core.resumable(); });
}

Driver::Step Driver::next(const Tick& tick) { return state_->next(tick); }

bool Driver::reply(std::uint64_t number, Reply reply) {
  repair(reply);
  return state_->reply(number, std::move(reply));
}

bool Driver::answer(std::string_view card_id, Answer answer) {
  if (answer == Answer::later) return false;
  return state_->interrupt([&](Core& core) { return core.answer(card_id, answer == Answer::yes); });
}

bool Driver::note(std::string text) {
  repair_utf8(text);
  return state_->interrupt([&](Core& core) { return core.note(std::move(text)); });
}

void Driver::stop() {
  state_->interrupt([](Core& core) {
    core.stop();
    return true;
  });
}

std::optional<Card> Driver::open_card() const {
  return state_->inspect([](const Core& core) -> std::optional<Card> {
    const auto* shown = std::get_if<ShowCard>(&core.request());
    if (shown == nullptr) return std::nullopt;
    return shown->card;
  });
}

}  // namespace coatcheck
