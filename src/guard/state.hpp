#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "coatcheck/json.hpp"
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
  std::string digest;        ///< Of its id, tool and arguments.
  bool early = false;        ///< Made before anything untrusted came in.
  bool trusted = false;      ///< Its result will be.
  bool gives_links = false;  ///< Its result will be a source of copies.
  std::string page;          ///< Its locator, if it has just one.
  std::string arguments;     ///< Their text, if it is `trusted`.
};

/// How far the history was read, to tell one that went on from one that was rewritten.
struct Bookmark {
  std::size_t length = 0;  ///< In user messages, calls and results.
  std::string outline;     ///< The digest of those.
  std::string last;        ///< The digest of the last one; empty before the first request.
};

struct State {
  bool untrusted = false;
  url::Seen seen;
  Recipients recipients;
  Turn turn;
  std::map<std::string, PendingCall> pending;  ///< By id.
  Bookmark bookmark;
};

[[nodiscard]] Json save(const State& state);
/// Null gives a new state. Throws `Error`.
[[nodiscard]] State restore(const Json& saved);

}  // namespace coatcheck::guard
