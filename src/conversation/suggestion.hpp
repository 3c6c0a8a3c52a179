#pragma once

#include "kernel/rule.hpp"

namespace coatcheck {

/// The keys of the narrowest permits that would take every reason off the call; none if that can't be done.
/// Reasons whose sources are all tools get a permit with `from`, and the others one without.
[[nodiscard]] JsonArray narrowest_permits(const Call& call, const Decision& decision);

/// Such a permit as it is written in the configuration.
[[nodiscard]] std::string as_toml(const JsonObject& permit);

}  // namespace coatcheck
