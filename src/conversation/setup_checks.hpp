#pragma once

// Both throw `Error` with what is wrong.

#include "kernel/setup.hpp"

namespace coatcheck {

void check_setup(const Setup& setup);
[[nodiscard]] std::vector<Permit> permits_of(const Setup& setup);

}  // namespace coatcheck
