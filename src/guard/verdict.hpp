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

/// Judges the calls and the answer of one request.
class Judge {
 public:
  Judge(const Policy& policy, State& state, Presence presence)
      : policy_(policy), state_(state), presence_(presence) {}

  /// Only a call that is allowed spends from the turn's budgets, and only the first time.
  [[nodiscard]] Judgement call(const Item& call, const PendingCall& pending);
  /// `answer` made safe to show.
  [[nodiscard]] std::string safe_answer(std::string_view answer);

 private:
  [[nodiscard]] bool is_of_user_words(std::string_view url);
  void classify_urls(Judgement& judgement, const Contract& contract);
  void check_recipients(Judgement& judgement, const Contract& contract);

  const Policy& policy_;
  State& state_;
  Presence presence_;
  std::size_t searches_ = 0;  ///< For recipients.
};

}  // namespace coatcheck::guard
