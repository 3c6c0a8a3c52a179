#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "kernel/call.hpp"
#include "kernel/user.hpp"

namespace coatcheck {

enum class Why : std::uint8_t {
  untrusted_recipient,
  hidden_document,
  picked_by_untrusted,
  reader_text,
  untrusted_argument,
  decided_by_untrusted,
  composed_url,
  written_by_delegate,
  // No permit takes these off a card.
  undeclared_tool,
  always_ask,
  maybe_done,
};

/// "untrusted-recipient", and so on.
[[nodiscard]] const char* name_of(Why why);

/// One reason for a card. The origins at fault are `culprits()`.
struct Finding {
  Why why;
  std::string argument;  ///< Empty for the call as a whole.
  OriginSet origins;
  /// The recipients, people or URLs that it is about. For `maybe-done`, one of the causes in ledger.hpp.
  std::set<std::string> subjects;

  [[nodiscard]] std::vector<OriginPtr> culprits() const {
    if (why == Why::hidden_document) return origins.with(OriginSet::restricted);
    return origins.with(why == Why::reader_text ? OriginSet::reader_text : OriginSet::untrusted);
  }
};

/// The private origins that have had a say in a computed recipient in this turn. They excuse no other.
struct Pickers {
  OriginSet known;
  bool unknown = false;  ///< There were some before a resume with no journal, so it may be any.
};

/// All that the rule reads besides the call.
struct Circumstances {
  const OriginSet& context;
  const User& user;
  Pickers pickers;
  bool by_delegate = false;
  std::optional<People> audience;  ///< What the contract's `audience` function said.
  OriginSet carried;               ///< What its `carries` function said.
};

/// A call that is not blocked and has no findings is allowed.
struct Decision {
  bool blocked = false;
  std::vector<Finding> findings;  ///< Every reason that applies, once for each argument.
  People viewers;                 ///< Who sees the call.
  Pickers pickers;                ///< The turn's, with this call's.
};

/// The rule: docs/security.md.
[[nodiscard]] Decision decide(const Call& call, const Circumstances& circumstances);

}  // namespace coatcheck
