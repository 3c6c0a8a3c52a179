#pragma once

#include "kernel/permit.hpp"

namespace coatcheck {

/// `contract` is that of the permit's tool, or null if that is not known yet. Throws `Error`.
[[nodiscard]] Permit parse_permit(const Json& keys, const Contract* contract = nullptr);

}  // namespace coatcheck
