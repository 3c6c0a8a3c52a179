#include "models/pace.hpp"

#include <algorithm>

namespace coatcheck::models {

std::optional<Pace::Time> Pace::enter(Ticket ticket, std::size_t concurrency, Time now) {
  waiting_.insert(ticket);
  if (next() != ticket || open_.size() >= std::min(concurrency, window_)) return std::nullopt;
  if (now < paused_until_) return paused_until_ - now;
  open_.insert(waiting_.extract(ticket));
  return Time::zero();
}

void Pace::leave(Ticket ticket) {
  waiting_.erase(ticket);
  open_.erase(ticket);
}

std::optional<Pace::Ticket> Pace::next() const {
  return waiting_.empty() ? std::nullopt : std::optional(*waiting_.begin());
}

void Pace::slow_down(Time until) {
  paused_until_ = std::max(paused_until_, until);
  window_ = std::clamp<std::size_t>(open_.size() / 2, 1, window_);
  successes_ = 0;
}

void Pace::speed_up() {
  if (window_ == SIZE_MAX || ++successes_ < window_) return;
  ++window_;
  successes_ = 0;
}

}  // namespace coatcheck::models
