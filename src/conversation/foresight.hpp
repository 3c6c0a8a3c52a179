#pragma once

#include "conversation/guest.hpp"

namespace coatcheck {

/// Meets the limit on commands without carrying them out, where the guest sends batch after batch and asks
/// nothing.
class Foresight {
 public:
  /// `batch` is the guest's reply in that `round`, after `done` commands. Throws `Fault`.
  Task<void> check(Walk& walk, Guest& guest, std::size_t round, std::shared_ptr<const JsonObject> batch,
                   std::size_t done);

 private:
  std::size_t rounds_seen_ = 0;
};

}  // namespace coatcheck
