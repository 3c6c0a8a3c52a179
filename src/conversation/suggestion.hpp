#pragma once

#include "kernel/rule.hpp"

namespace coatcheck {

/// The keys of the narrowest permit that would take every reason off the call, or null if none can.
[[nodiscard]] Json narrowest_permit(const Call& call, const Decision& decision);

/// Such a permit as it is written in the configuration.
[[nodiscard]] std::string as_toml(const JsonObject& permit);

}  // namespace coatcheck
