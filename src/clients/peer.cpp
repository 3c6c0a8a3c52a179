#include "clients/peer.hpp"

#include <condition_variable>
#include <mutex>

namespace coatcheck::clients {

void Patience::check() const {
  if (stop.stop_requested()) throw Stopped();
  if (Clock::now() >= deadline) throw TimedOut();
}

void Patience::sleep(std::chrono::milliseconds time) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, at_most(time).deadline, [] { return false; });
}

void Patience::pause(std::chrono::milliseconds time) const {
  sleep(time);
  check();
}

}  // namespace coatcheck::clients
