#pragma once

#include <string>
#include <vector>

#include "kernel/rule.hpp"

namespace coatcheck::cards {

/// The findings in plain sentences, gravest first. One sentence may stand for several findings.
[[nodiscard]] std::vector<std::string> reasons_of(const Call& call, const Decision& decision,
                                                  const User& user);

}  // namespace coatcheck::cards
