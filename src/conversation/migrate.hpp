#pragma once

#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// A state of version 1, whose seal has been checked, in the form of version 2.
[[nodiscard]] JsonObject from_version_1(JsonObject state, std::string_view key);

}  // namespace coatcheck
