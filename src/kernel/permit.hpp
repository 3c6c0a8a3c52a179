#pragma once

// What the user accepts in advance: docs/contracts.md.

#include "kernel/rule.hpp"

namespace coatcheck {

struct Permit {
  std::string id;  ///< Stands for all its keys, so that its count follows it when permits are reordered.
  std::string tool;
  std::set<Why> reasons;
  People seen_by;
  std::set<std::string> from;  ///< Empty for any source.
  std::size_t most = 100;
};

/// The origins that a permit's `from` must account for.
[[nodiscard]] std::vector<OriginPtr> sources_of(const Finding& finding);

/// Whether `permit` takes `finding` off a call of `tool` that `viewers` see, its count aside.
[[nodiscard]] bool covers(const Permit& permit, const std::string& tool, const People& viewers,
                          const User& user, const Finding& finding);

}  // namespace coatcheck
