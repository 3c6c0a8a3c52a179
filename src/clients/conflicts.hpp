#pragma once

#include <string>
#include <vector>

#include "coatcheck/tool.hpp"

namespace coatcheck::clients {

/// A sentence for each two tools whose contracts can't both be true if one reads what the other writes.
/// Only their names and arguments suggest that it does, so each is for the user to check.
[[nodiscard]] std::vector<std::string> conflicts_among(const std::vector<Tool>& tools);

}  // namespace coatcheck::clients
