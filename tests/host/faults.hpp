#pragma once

// Faults on purpose. The host passes a *point* before each of its writes, messages to a worker, syncs
// and renames; a test adds more with `pass_point`.

#include <cstdint>

namespace coatcheck::testing {

enum class Mishap : std::uint8_t {
  none,
  process_killed,
  disk_full,  ///< From then on, a write to a file stops half way, and a sync or a rename fails.
  workers_killed,
};

/// Starts to count points from 1, and lets `mishap` happen at that one.
void arrange(Mishap mishap, int point);
void pass_point();
[[nodiscard]] int points_passed();

}  // namespace coatcheck::testing
