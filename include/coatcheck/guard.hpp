#pragma once

// The guard for an ordinary tool-calling agent: docs/guard.md. It does no I/O.
//
// A request is an object. All but the messages is optional:
//   messages      the whole history as the model gets it: OpenAI chat, OpenAI Responses or Anthropic
//   new_messages  instead: only what came after the last request
//   system        the system prompt, where it is not among the messages
//   state         from the last reply
//   user_words    what the user asked in this turn; then no message is taken as the user's
//   unattended    nobody is there: no user words, and nobody to ask
//   untrusted     untrusted text came in some other way, such as memory
//   subagent      these are a sub-agent's messages, and the state is its parent's
//   approved      the ids of calls that got a yes, so that their URLs may leave again
//   answer        text to make safe to show
// The reply:
//   calls   for each call that awaits its result: id, verdict ("allow", "ask" or "refuse"), the arguments
//           to run it with, urls (each with url and class), reasons, and a message unless it is allowed
//   text    the safe form of `answer`
//   audit   a line for each decision, less its time; it holds no values
//   error   the cause, if the request was malformed; then `calls` holds at least one refusal
//   state   to give with the next request; left out if the text was no JSON object

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck {

namespace guard {
struct Policy;
struct State;
}  // namespace guard

/// Holds the configuration alone. Cheap to copy, and safe to use from several threads.
class Guard {
 public:
  /// `options` is null, or an object with any of: `contracts` (by tool name), `addresses` (the user's
  /// own), `own_hosts`, `include` (["coding"]), `mode` ("enforce", "audit" or "off") and `approvals`
  /// (someone can be asked). Throws `Error`.
  explicit Guard(const Json& options = nullptr);

  /// A bad request gets a refusal, not an exception.
  [[nodiscard]] Json judge(const Json& request) const;
  /// The same for JSON text, where it also refuses a key that occurs twice.
  [[nodiscard]] Json judge_text(std::string_view request) const;

 private:
  friend class GuardSession;
  std::shared_ptr<const guard::Policy> policy_;
};

/// A table that outlives the process, for the part of a session's state that grows. Keys and values are any
/// bytes, and a value may be empty. What these functions throw passes through the session, which must then
/// be dropped.
class GuardArchive {
 public:
  virtual ~GuardArchive() = default;
  [[nodiscard]] virtual std::optional<std::string> find(std::string_view key) = 0;
  /// Replaces what `key` had.
  virtual void keep(std::string_view key, std::string_view value) = 0;
};

/// The guard of one conversation and its sub-agents. It keeps the state, so requests and replies carry
/// none, and a call costs the same however much was seen. For one thread at a time.
class GuardSession {
 public:
  /// Throws `Error` unless `state` is null or was made by a guard. With an `archive`, which must outlive the
  /// session, each request ends by putting what it learnt there, and `state()` stays small. Such a state
  /// opens only with its archive.
  explicit GuardSession(const Guard& guard = Guard(), const Json& state = nullptr,
                        GuardArchive* archive = nullptr);
  GuardSession(GuardSession&&) noexcept;
  GuardSession& operator=(GuardSession&&) noexcept;
  ~GuardSession();

  /// As in `Guard`, but the messages need not end in a call.
  [[nodiscard]] Json judge(const Json& request);
  [[nodiscard]] Json judge_text(std::string_view request);

  /// Versioned JSON. It holds the user's words and some URLs, so store it like the history.
  [[nodiscard]] Json state() const;

 private:
  std::shared_ptr<const guard::Policy> policy_;
  std::unique_ptr<guard::State> state_;
};

}  // namespace coatcheck
