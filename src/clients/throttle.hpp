#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <stop_token>

#include "models/pace.hpp"

namespace coatcheck::clients {

/// Makes threads keep one server's `Pace`.
class Throttle {
 public:
  /// One request's place, from its first sending to its last.
  class Place {
   public:
    explicit Place(Throttle& throttle);
    ~Place() { leave(); }
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;

    /// Waits until the request may be sent. Throws `Stopped`.
    void enter(std::size_t concurrency, const std::stop_token& stop);
    /// The server took the request.
    void succeed();
    /// The server answered 429: no request goes to it for `time`. This one may `enter` again.
    void slow_down(std::chrono::milliseconds time);
    /// Lets others go first. This one may `enter` again.
    void leave();

   private:
    Throttle& throttle_;
    models::Pace::Ticket ticket_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  models::Pace pace_;
  models::Pace::Ticket last_ticket_ = 0;
};

}  // namespace coatcheck::clients
