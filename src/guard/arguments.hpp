#pragma once

// What a call's arguments would send out.

#include <vector>

#include "coatcheck/json.hpp"
#include "guard/commands.hpp"
#include "guard/outflow.hpp"
#include "kernel/contract.hpp"

namespace coatcheck::guard {

using Contracts = std::vector<const Contract*>;

/// Every URL to check under any of `contracts`, in keys as in values. The results point into `arguments`.
[[nodiscard]] Outflow outflow_of(Json& arguments, const Contracts& contracts, Programs programs);

}  // namespace coatcheck::guard
