#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "kernel/links.hpp"

namespace coatcheck {

enum class Why : std::uint8_t {
  untrusted_recipient,
  hidden_document,
  picked_by_untrusted,
  reader_text,
  untrusted_argument,
  decided_by_untrusted,
  composed_url,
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
  std::set<std::string> subjects;  ///< The recipients, people or URLs that it is about.

  [[nodiscard]] std::vector<OriginPtr> culprits() const {
    if (why == Why::hidden_document) return origins.with(OriginSet::restricted);
    return origins.with(why == Why::reader_text ? OriginSet::reader_text : OriginSet::untrusted);
  }
};

/// All that the rule reads besides the call.
struct Circumstances {
  const OriginSet& context;
  const User& user;
  Links& links;  ///< The turn's short pieces of URLs are spent from it.
  const Links::Excuses& excuses;
  std::optional<People> audience;  ///< What the contract's `audience` function said.
  OriginSet carried;               ///< What its `carries` function said.
  bool maybe_done = false;         ///< What the ledger said.
  bool new_links = true;           ///< Whether the link exception may cover a link that it has not yet.
};

struct Decision {
  enum class Verdict : std::uint8_t { allow, ask, block } verdict = Verdict::block;
  std::vector<Finding> findings;  ///< Every reason that applies, once for each argument.
  People viewers;                 ///< Who sees the call.
  Links::Excuses excuses;         ///< The turn's, once the call has left.
};

/// The rule: docs/security.md. It also respells the copied locators in `call.json` as they were seen.
[[nodiscard]] Decision decide(Call& call, const Circumstances& circumstances);

}  // namespace coatcheck
