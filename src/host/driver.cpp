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
        setup_(core_setup(options, time_zone, services_.storage().key())) {
    open_core();
  }

  [[nodiscard]] std::int64_t now_ms() const {
    return std::chrono::floor<std::chrono::milliseconds>(clock_().time_since_epoch()).count();
  }

  void start(const std::function<void(Core&)>& begin) {
    const Lock lock(mutex_);
    if (running_) throw Error("a turn is running");
    try {
      // While the turn was parked, another process may have gone on with it.
      if (parked_ && services_.storage().reopen()) open_core();
      begin(*core_);
    } catch (...) {
      if (parked_) services_.rest();
      throw;
    }
    services_.prepare_workers();
    parked_ = false;
    running_ = true;
  }

  template <typename Query>
  auto inspect(const Query& query) {
    const Lock lock(mutex_);
    return query(std::as_const(*core_));
  }

  /// Applies a reply, a note, a stop or an answer, and tells whoever serves a request if that closed it.
  bool change(const std::function<bool(Core&)>& apply) {
    Lock lock(mutex_);
    const bool accepted = running_ && apply(*core_);
    changed_.notify_one();
    tell_of_closed(lock);
    return accepted;
  }

  bool reply(std::uint64_t number, Reply reply) {
    return change([&](Core& core) {
      if (!served_.contains(number) || !core.reply(number - epoch_, std::move(reply))) return false;
      served_.erase(number);
      return true;
    });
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
  void open_core() {
    Storage& storage = services_.storage();
    Setup setup = setup_;
    setup.nonce = new_secret();
    try {
      core_ = storage.saved()
                  ? std::make_unique<Core>(std::move(setup), *storage.saved(), storage.saved_journal())
                  : std::make_unique<Core>(std::move(setup));
    } catch (const Error& error) {
      if (!storage.saved() || storage.path().empty()) throw;
      throw Error("cannot open " + storage.path().string() + ": " + error.what());
    }
    storage.forget_journal();
    epoch_ += std::uint64_t{1} << 40U;
  }

  void tell_of_closed(Lock& lock) {
    std::vector<std::stop_source> closed;
    std::erase_if(served_, [&](const auto& entry) {
      if (core_->is_open(entry.first - epoch_)) return false;
      closed.push_back(entry.second);
      return true;
    });
    if (closed.empty()) return;
    const Unlocked unlocked(lock);
    for (const std::stop_source& source : closed) source.request_stop();
  }

  Step advance(Lock& lock, const Tick& tick) {
    auto last_tick = std::chrono::steady_clock::now();
    while (true) {
      if (tick && std::chrono::steady_clock::now() - last_tick >= tick_period) {
        const Unlocked unlocked(lock);
        tick();
        last_tick = std::chrono::steady_clock::now();
      }
      tell_of_closed(lock);
      report_events(lock);
      std::optional<OpenRequest> open = core_->next_request();
      if (!open) {
        tick ? static_cast<void>(changed_.wait_for(lock, tick_period)) : changed_.wait(lock);
        continue;
      }
      Step step{epoch_ + open->number, std::move(open->request), {}, open->beside};
      if (auto* done = std::get_if<Done>(&step.request)) {
        end_turn(done->result);
        return step;
      }
      step.closed = served_[step.number].get_token();
      if (!Services::serves(step.request)) return step;
      serve(step, lock, tick);
    }
  }

  /// When this returns, the decision behind the open request is in the audit log, or the turn is ending.
  void report_events(Lock& lock) {
    for (auto events = core_->take_events(); !events.empty(); events = core_->take_events()) {
      bool well = false;
      {
        const Unlocked unlocked(lock);
        well = services_.report(events, trouble_);
      }
      if (!well) core_->stop();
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
    served_.erase(step.number);
    if (!core_->reply(step.number - epoch_, std::move(reply)) && question != nullptr) {
      services_.discard_worker(question->role);
    }
  }

  void end_turn(Result& result) {
    running_ = false;
    parked_ = result.status == Status::waiting;
    parked_ ? services_.rest() : services_.prepare_workers();
    const Trouble trouble = std::exchange(trouble_, {});
    if (trouble.handler) std::rethrow_exception(trouble.handler);
    if (!trouble.audit) return;
    const std::string cause = "The audit log could not be written: " + text::escape_line(*trouble.audit);
    if (result.status == Status::stopped) {
      result.status = Status::blocked;
      result.text = cause;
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
  const Setup setup_;
  std::unique_ptr<Core> core_;
  /// Added to its numbers, so that a late reply to an earlier core is not taken for one of its own.
  std::uint64_t epoch_ = 0;
  bool running_ = false;   ///< From `begin` or `resume` until `next` has returned `Done`.
  bool stepping_ = false;  ///< A thread is inside `next`.
  bool parked_ = false;
  std::map<std::uint64_t, std::stop_source> served_;  ///< The requests that are being served, by number.
};

Driver::Driver(const Options& options)
    : state_(std::make_unique<State>(options,
                                     options.time_zone.empty() ? machine_time_zone() : options.time_zone)) {}

Driver::~Driver() = default;

void Driver::begin(Turn turn) {
  repair_utf8(turn.sentence);
  if (turn.plan) repair_utf8(*turn.plan);
  repair(turn.inputs);
  repair_utf8(turn.answer_schema);
  const std::int64_t now_ms = state_->now_ms();
  state_->start([&](Core& core) { core.begin(std::move(turn), now_ms); });
}

void Driver::resume(Resumption given) {
  repair(given.inputs);
  repair_utf8(given.note);
  repair_utf8(given.answer.arguments);
  state_->start([&](Core& core) { core.resume(std::move(given)); });
}

bool Driver::resumable() const {
  return state_->inspect([](const Core& core) { return core.resumable(); });
}

Driver::Step Driver::next(const Tick& tick) { return state_->next(tick); }

bool Driver::reply(std::uint64_t number, Reply reply) {
  repair(reply);
  return state_->reply(number, std::move(reply));
}

bool Driver::answer(std::string_view card_id, const CardAnswer& answer) {
  CardAnswer repaired = answer;
  repair_utf8(repaired.arguments);
  return state_->change([&](Core& core) { return core.answer(card_id, repaired); });
}

bool Driver::note(std::string text) {
  repair_utf8(text);
  return state_->change([&](Core& core) { return core.note(std::move(text)); });
}

void Driver::stop() {
  state_->change([](Core& core) {
    core.stop();
    return true;
  });
}

std::optional<Card> Driver::open_card() const {
  return state_->inspect([](const Core& core) { return core.open_card(); });
}

}  // namespace coatcheck
