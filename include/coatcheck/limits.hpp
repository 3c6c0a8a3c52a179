#pragma once

#include <cstddef>

namespace coatcheck {

/// Every limit. Past one, the attempt ends as `LIMIT` with a message that names it.
struct Limits {
  std::size_t plan_bytes = std::size_t{64} << 10;
  std::size_t plan_depth = 200;
  std::size_t commands = 100'000;  ///< Per plan, like the next two.
  std::size_t tool_calls = 1'000;
  std::size_t reader_questions = 100;
  std::size_t value_bytes = std::size_t{32} << 20;
  std::size_t value_depth = 200;   ///< At most 400.
  std::size_t compute_ms = 5'000;  ///< One computation, or the guest between two commands.
  std::size_t compute_bytes = std::size_t{256} << 20;
  std::size_t turn_bytes = std::size_t{1} << 30;  ///< All values that one turn stores.
  std::size_t attempts = 4;                       ///< Plans per turn, besides those that a note asks for.
  std::size_t delegations = 10;                   ///< Calls of `delegate` in a turn; 0 turns it off.

  /// Sets the limit of that name. Throws `Error` for an unknown name or a value out of range.
  void set(const char* name, long long value);
};

}  // namespace coatcheck
