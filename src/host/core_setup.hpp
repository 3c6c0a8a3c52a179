#pragma once

#include <string>

#include "coatcheck/conversation.hpp"
#include "kernel/setup.hpp"

namespace coatcheck {

/// What the core needs to know of `options`, all of it in UTF-8. Throws `Error` for a bad contract.
[[nodiscard]] Setup core_setup(const Options& options, std::string time_zone, std::string key);

}  // namespace coatcheck
