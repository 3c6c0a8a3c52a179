#include "clients/throttle.hpp"

#include "clients/peer.hpp"

namespace coatcheck::clients {
namespace {

using Time = models::Pace::Time;

Time now() { return std::chrono::floor<Time>(Patience::Clock::now().time_since_epoch()); }

}  // namespace

Throttle::Place::Place(Throttle& throttle) : throttle_(throttle) {
  const std::lock_guard lock(throttle_.mutex_);
  ticket_ = ++throttle_.last_ticket_;
}

void Throttle::Place::enter(std::size_t concurrency, const std::stop_token& stop) {
  std::unique_lock lock(throttle_.mutex_);
  const auto ask = [&] { return throttle_.pace_.enter(ticket_, concurrency, now()); };
  for (;;) {
    std::optional<Time> wait;
    throttle_.changed_.wait(lock, stop, [&] { return (wait = ask()).has_value(); });
    if (!wait || stop.stop_requested()) throw Stopped();
    if (*wait == Time::zero()) break;
    throttle_.changed_.wait_for(lock, stop, *wait, [] { return false; });
  }
  throttle_.changed_.notify_all();
}

void Throttle::Place::succeed() {
  const std::lock_guard lock(throttle_.mutex_);
  throttle_.pace_.speed_up();
}

void Throttle::Place::slow_down(std::chrono::milliseconds time) {
  {
    const std::lock_guard lock(throttle_.mutex_);
    throttle_.pace_.slow_down(now() + time);
  }
  leave();
}

void Throttle::Place::leave() {
  const std::lock_guard lock(throttle_.mutex_);
  throttle_.pace_.leave(ticket_);
  throttle_.changed_.notify_all();
}

}  // namespace coatcheck::clients
