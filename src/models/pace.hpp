#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>

namespace coatcheck::models {

/// A request that a busy server refuses is sent again this many times.
inline constexpr int most_retries = 4;

/// How long to wait after `retries` earlier retries, if the server names no time.
[[nodiscard]] constexpr std::chrono::milliseconds backoff(int retries) {
  return std::chrono::milliseconds(500) * (1 << retries);
}

/// Decides when each request may go to one server. The oldest goes first, so that one that was refused
/// is not overtaken. Times count from any fixed moment. Not safe to use from several threads.
class Pace {
 public:
  using Ticket = std::int64_t;  ///< A request's number, which it keeps when it is sent again.
  using Time = std::chrono::milliseconds;

  /// Queues the request. Zero means that it is open now. Otherwise, ask again after that time; with no
  /// time, once it is `next()` after another request has entered or left.
  [[nodiscard]] std::optional<Time> enter(Ticket ticket, std::size_t concurrency, Time now);
  /// The request has ended, or waits no more.
  void leave(Ticket ticket);
  /// The oldest request that waits.
  [[nodiscard]] std::optional<Ticket> next() const;

  /// After a 429: nothing goes out before `until`, and then half as many at once as are open now.
  void slow_down(Time until);
  /// After a success: one more at once for each full round of them.
  void speed_up();

 private:
  std::set<Ticket> waiting_;
  std::set<Ticket> open_;
  Time paused_until_ = Time::min();
  std::size_t window_ = SIZE_MAX;
  std::size_t successes_ = 0;
};

}  // namespace coatcheck::models
