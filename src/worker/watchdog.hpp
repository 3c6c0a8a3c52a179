#pragma once

// The limits on time and stack. Past either, a signal handler sends the limit as the last reply and
// exits, so no code can catch it, and no loop of the engine's own can outlast it.

#include <chrono>
#include <cstddef>

namespace coatcheck::worker {

/// Holds more calls than Node's stack does.
inline constexpr std::size_t stack_bytes = std::size_t{32} << 20;

/// Installs the handlers. Call it near the base of the main thread's stack. On failure, see `errno`.
[[nodiscard]] bool start_watchdog();

/// The time limit runs while this object lives. There may be only one.
class Deadline {
 public:
  explicit Deadline(std::chrono::milliseconds time);
  ~Deadline();
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
};

}  // namespace coatcheck::worker
