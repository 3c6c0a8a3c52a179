#pragma once

#include <coroutine>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "conversation/phases.hpp"
#include "conversation/requests.hpp"

namespace coatcheck {

/// The open requests, and the one that the turn waits for.
class Channel {
 public:
  using Number = std::uint64_t;

  /// Requests with one name go to the host in order, `width` at a time.
  struct Lane {
    std::string name;
    std::size_t width = 1;
  };

  Number open(Request request, const Lane& lane);
  /// A request that has its reply already.
  Number settled(Receipt receipt);
  /// Null while the request is open.
  [[nodiscard]] Receipt* reply_to(Number number);
  /// Forgets a request, and withdraws it if it is open.
  void close(Number number);
  void close_all();

  struct Wait : std::suspend_always {
    Channel& channel;
    Number number;
    Phase phase;
    bool closes;
    [[nodiscard]] bool await_ready() const { return channel.reply_to(number) != nullptr; }
    void await_suspend(std::coroutine_handle<> waiting) const;
    /// Throws what interrupted the wait.
    Receipt await_resume() const;  // NOLINT(modernize-use-nodiscard)
  };
  /// `co_await` ends once `reply_to` has the reply.
  [[nodiscard]] Wait wait(Number number) { return {{}, *this, number, Phase::working, false}; }
  /// `co_await` gives the reply to a new request.
  [[nodiscard]] Wait ask(Request request, Phase in = Phase::working) {
    return {{}, *this, open(std::move(request), {}), in, true};
  }

  // The host's side. `deliver` and `interrupt` run the turn on to its next wait.
  [[nodiscard]] std::optional<OpenRequest> take();
  [[nodiscard]] bool is_open(Number number) const;
  [[nodiscard]] std::optional<AskModel::Role> model_asked(Number number) const {
    return slots_.at(number).model;
  }
  [[nodiscard]] bool wants_text(Number number) const { return slots_.at(number).wants_text; }
  [[nodiscard]] Number awaited() const { return awaited_; }
  void deliver(Number number, Reply reply);
  void interrupt(std::exception_ptr cause);

  Phase phase = Phase::finished;
  std::vector<JsonObject> events;

 private:
  struct Queue {
    std::deque<OpenRequest> waiting;
    std::size_t width = 1;
    std::size_t out = 0;
  };
  struct Slot {
    std::optional<AskModel::Role> model;
    bool wants_text = false;
    Queue* counted_in = nullptr;  ///< Set while the host has it.
    bool answered = false;
    Receipt receipt;
  };

  static void release(Slot& slot);

  std::map<Number, Slot> slots_;
  std::map<std::string, Queue> queues_;  ///< The one named "" has all that is not served in the background.
  Number opened_ = 0;
  Number awaited_ = 0;
  std::exception_ptr cause_;
  std::coroutine_handle<> waiting_;
};

}  // namespace coatcheck
