#pragma once

#include <string>

#include "coatcheck/json.hpp"

namespace coatcheck::clients {

struct Proposal {
  JsonObject contract;
  std::string grounds;  ///< What it rests on and what to check, for the user.
};

/// A contract to start from. It trusts nothing and shares nothing, and an effect always asks.
[[nodiscard]] Proposal propose_contract(const Json& input_schema, const Json& hints);

}  // namespace coatcheck::clients
