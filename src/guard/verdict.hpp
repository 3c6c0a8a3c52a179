#pragma once

// The guard's rule for one call.

#include <string>
#include <vector>

#include "guard/policy.hpp"
#include "guard/standing.hpp"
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

struct JudgedUrl {
  std::string url;
  Standing standing;
  bool has_data = false;  ///< Data goes with it, to a host that is not the user's own.
};

struct Judgement {
  Json arguments;  ///< With each copied locator as it was seen.
  std::vector<JudgedUrl> urls;
  std::vector<Reason> reasons;  ///< None if the call is allowed.
};

/// Judges the calls and the answer of one request.
class Judge {
 public:
  Judge(const Policy& policy, State& state, Presence presence)
      : policy_(policy), state_(state), standings_(policy, state, presence) {}

  /// Only a call that is allowed spends from the turn's budgets, and only the first time. It rewrites the
  /// locators that `outflow` points to, and leaves the judgement's `arguments` to the caller.
  [[nodiscard]] Judgement call(const Item& call, const Contracts& contracts, const Outflow& outflow,
                               PendingCall& pending);
  /// `answer` made safe to show.
  [[nodiscard]] std::string safe_answer(std::string_view answer);

 private:
  [[nodiscard]] JudgedUrl classify(const OutgoingUrl& outgoing);
  void check_data(Judgement& judgement, const Outflow& outflow);
  void check_recipients(Judgement& judgement, const Item& call, const Contracts& contracts);

  const Policy& policy_;
  State& state_;
  Standings standings_;
  std::size_t searches_ = 0;  ///< For recipients.
};

}  // namespace coatcheck::guard
