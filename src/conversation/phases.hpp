#pragma once

// The states of a turn, and what each thing from outside does in each. Replies are not listed: one is taken
// whenever its request is open, and a turn then runs on to the next request that it waits for.

#include <array>
#include <cstdint>

namespace coatcheck {

enum class Phase : std::uint8_t {
  finished,   ///< No turn runs, and there is nothing to resume.
  resumable,  ///< The last turn was stopped, parked, killed, or cut short by a model or a failed save.
  planning,   ///< Waiting for the planner.
  working,    ///< Waiting for a worker, a tool, a contract's function, the reader or a delegate's model.
  at_card,    ///< Waiting for the user.
  saving,     ///< Waiting for the state or the journal to be written.
  ending,     ///< The result is settled, and only the last saves are left.
};

enum class Signal : std::uint8_t { begin, resume, answer, note, stop };

enum class Response : std::uint8_t {
  refuse,     ///< Nothing changes.
  accept,     ///< The turn starts, or goes on.
  interrupt,  ///< What it waits for is withdrawn.
  defer,      ///< It takes effect once the wait is over.
};

[[nodiscard]] constexpr Response response_to(Signal signal, Phase phase) {
  using enum Response;
  // clang-format off
  constexpr std::array<std::array<Response, 5>, 7> table{{
      // begin  resume  answer  note       stop
      {accept,  refuse, refuse, refuse,    refuse},     // finished
      {accept,  accept, refuse, refuse,    refuse},     // resumable
      {refuse,  refuse, refuse, interrupt, interrupt},  // planning
      {refuse,  refuse, refuse, defer,     interrupt},  // working
      {refuse,  refuse, accept, interrupt, interrupt},  // at_card
      {refuse,  refuse, refuse, defer,     defer},      // saving
      {refuse,  refuse, refuse, refuse,    refuse},     // ending
  }};
  // clang-format on
  return table.at(static_cast<std::size_t>(phase)).at(static_cast<std::size_t>(signal));
}

}  // namespace coatcheck
