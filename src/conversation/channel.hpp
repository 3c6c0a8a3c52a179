#pragma once

#include <coroutine>
#include <optional>
#include <utility>
#include <vector>

#include "conversation/requests.hpp"
#include "kernel/fault.hpp"

namespace coatcheck {

/// Thrown where a note takes effect.
struct Noted {};
/// Thrown where a rebuild leaves the path that its plan took.
struct Strayed {};

/// The one open request. `channel.open(request); Reply reply = co_await channel;`
class Channel {
 public:
  void open(Request request) {
    request_ = std::move(request);
    ++number_;
  }
  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] std::uint64_t number() const { return number_; }
  template <class Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&request_);
  }

  /// Each of these runs the turn up to its next request.
  void deliver(Reply reply) {
    reply_ = std::move(reply);
    std::exchange(waiting_, nullptr).resume();
  }
  void interrupt(std::exception_ptr cause) {
    cause_ = std::move(cause);
    std::exchange(waiting_, nullptr).resume();
  }

  struct Awaiter : std::suspend_always {
    Channel* channel;
    void await_suspend(std::coroutine_handle<> waiting) const noexcept { channel->waiting_ = waiting; }
    [[nodiscard]] Reply await_resume() const {
      if (channel->cause_) std::rethrow_exception(std::exchange(channel->cause_, nullptr));
      return std::move(channel->reply_);
    }
  };
  Awaiter operator co_await() noexcept { return {{}, this}; }

  std::vector<JsonObject> events;

 private:
  Request request_;
  std::uint64_t number_ = 0;
  Reply reply_;
  std::exception_ptr cause_;
  std::coroutine_handle<> waiting_;
};

}  // namespace coatcheck
