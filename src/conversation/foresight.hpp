#pragma once

#include "monitor/guest.hpp"

namespace coatcheck {

/// Meets the limit on commands without carrying them out, where the guest sends batch after batch and asks
/// nothing.
class Foresight {
 public:
  /// `place` is at the start of a batch. Throws `Fault`.
  Task<void> check(Escort& escort, const Limits& limits, Guest& guest, const Place& place);

 private:
  std::size_t rounds_seen_ = 0;
};

}  // namespace coatcheck
