#pragma once

// The events of one conversation, put to the guard. The rules that it adds:
//   - A call counts as read once it may run, since a client may show its result to the model and not to
//     the hook.
//   - Only what the user typed starts a turn. A sub-agent works with its parent's state and words.
//   - A call that touches the hook's own files needs the user's yes.

#include <cstdint>
#include <string>
#include <vector>

#include "coatcheck/guard.hpp"
#include "hook/config.hpp"
#include "hook/event.hpp"
#include "hook/protection.hpp"

namespace coatcheck::hook {

enum class Verdict : std::uint8_t { allow, ask, refuse };

struct Decision {
  Verdict verdict = Verdict::allow;
  std::string id;                    ///< The call's, as the guard knows it.
  Json arguments;                    ///< With each copied URL as it was seen.
  std::vector<std::string> reasons;  ///< Their codes.
  std::string message;               ///< For the user, with the exact values.
  JsonArray audit;                   ///< A line for each decision that is no plain `allow`, less its time.
};

class Conversation {
 public:
  /// All that it is given must outlive it. Throws `Error` unless `state` is null or came from `state()`.
  Conversation(const Config& config, const Protection& protection, const Json& state, GuardArchive& archive);

  /// Takes in any event but a call.
  void take(const Event& event);

  /// One of the four functions below must follow.
  [[nodiscard]] Decision judge(const Event& call);
  /// The call runs.
  void let_through(const Event& call, const Decision& decision);
  /// The client asks the user. If a result comes, the answer was yes.
  void leave_to_user(const Event& call, const Decision& decision);
  void turn_down(const Decision& decision);
  /// The call ran, though nobody approved it.
  void take_as_read(const Event& call);

  [[nodiscard]] Json state() const { return session_.state(); }

 private:
  void take_prompt(const Event& prompt);
  void take_result(const Event& result);
  void protect(const Event& call, Decision& decision) const;
  [[nodiscard]] std::string id_of(const Event& event);
  Json send(JsonObject request, JsonArray messages = {});

  const Config& config_;
  const Protection& protection_;
  GuardArchive& archive_;
  GuardSession session_;
};

}  // namespace coatcheck::hook
