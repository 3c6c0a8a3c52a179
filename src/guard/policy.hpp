#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "coatcheck/json.hpp"
#include "kernel/contract.hpp"

namespace coatcheck::guard {

enum class Mode : std::uint8_t { enforce, audit, off };

/// The options of `Guard`, checked.
struct Policy {
  /// Throws `Error`.
  explicit Policy(const Json& options);

  /// That of an undeclared tool if there is none.
  [[nodiscard]] const Contract& contract(const std::string& tool) const;

  std::map<std::string, Contract> contracts;
  std::set<std::string> addresses;  ///< In lower case.
  Mode mode = Mode::enforce;
  bool approvals = false;
};

}  // namespace coatcheck::guard
