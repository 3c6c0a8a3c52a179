#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"
#include "guard/memory.hpp"
#include "guard/recipients.hpp"
#include "url/provenance.hpp"

namespace coatcheck::guard {

/// What starts afresh with each message of the user's.
struct Turn {
  std::string message;
  url::UserWords words;  ///< Those of `message`.
  bool doubted = false;  ///< A later message may or may not be the user's, so no words count.
  std::map<std::string, std::size_t> chosen;  ///< For the digest of each allowed call, how many URLs it held.
};

/// A call whose result has not come back.
struct PendingCall {
  std::string digest;             ///< Of its id, tool and arguments.
  bool early = false;             ///< Made before anything untrusted came in.
  bool trusted = false;           ///< Its result will be.
  bool gives_links = false;       ///< Its result will be a source of copies.
  std::string page;               ///< The URL that it fetches, if there is just one.
  std::string arguments;          ///< Their text, if it is `trusted`.
  std::vector<std::string> held;  ///< The URLs that leave with it, less those that may leave in any case.
  bool allowed = false;
  std::size_t order = 0;  ///< Greater for a later call.
};

/// How far the history was read, to tell one that went on from one that was rewritten.
struct Bookmark {
  std::size_t length = 0;  ///< In user messages, calls and results.
  std::string outline;     ///< The digest of those.
  std::string last;        ///< The digest of the last one; empty before the first request.
};

/// All that grows with the conversation ends up in `memory`, to which the other members refer.
struct State {
  /// Null gives a new state. Throws `Error`.
  explicit State(const Json& saved = nullptr, GuardArchive* archive = nullptr);
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() = default;

  /// Ends a request: what it added goes to the archive, if there is one.
  void flush();
  [[nodiscard]] Json save() const;

  /// `url` was in a call that was allowed or approved.
  void mark_left(std::string_view url);
  /// If `url` has left, the form in which it did.
  [[nodiscard]] std::optional<std::string> find_left(std::string_view url) const;
  /// Takes in the links of the user's own `message`.
  void vouch(std::string_view message);
  /// Whether `url` was a link in a message of the user's.
  [[nodiscard]] bool is_vouched(std::string_view url) const;
  /// Lets the URLs of `call` leave again. The yes for one `id` serves one call, though ids may repeat.
  void approve(std::string_view id, const PendingCall& call);

  Memory memory;
  bool untrusted = false;
  url::Seen seen;
  Recipients recipients{memory};
  Turn turn;
  std::map<std::string, PendingCall> pending;  ///< By id.
  Bookmark bookmark;
};

}  // namespace coatcheck::guard
