#pragma once

// The guard's rule for one call.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "guard/policy.hpp"
#include "guard/state.hpp"
#include "guard/transcript.hpp"

namespace coatcheck::guard {

/// The most URLs that the model may choose in a turn, once it has read untrusted text.
inline constexpr std::size_t urls_per_turn = 40;

struct Reason {
  const char* code;
  std::string question;  ///< For the user, with the exact values. Empty if no one may allow the call.
  std::string advice;    ///< For the model. It holds no values, or a tool result would echo them.
};

struct Judgement {
  Json arguments;  ///< With each copied locator as it was seen.
  std::vector<std::pair<std::string, url::Class>> urls;
  std::vector<Reason> reasons;  ///< None if the call is allowed.
};

enum class Presence : std::uint8_t { attended, unattended };

/// Only a call that is allowed spends from the turn's budgets, and only the first time.
[[nodiscard]] Judgement judge_call(const Item& call, const PendingCall& pending, Presence presence,
                                   const Policy& policy, State& state);

/// `answer` made safe to show.
[[nodiscard]] std::string safe_answer(std::string_view answer, Presence presence, State& state);

}  // namespace coatcheck::guard
