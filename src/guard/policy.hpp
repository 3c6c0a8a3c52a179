#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "coatcheck/json.hpp"
#include "guard/arguments.hpp"
#include "guard/own_hosts.hpp"
#include "guard/transcript.hpp"
#include "kernel/contract.hpp"
#include "url/provenance.hpp"

namespace coatcheck::guard {

enum class Mode : std::uint8_t { enforce, audit, off };

/// Whether the arguments that choose among a tool's contracts can be relied on.
enum class Deciding : std::uint8_t { trusted, untrusted };

/// The options of `Guard`, checked.
struct Policy {
  /// Throws `Error`.
  explicit Policy(const Json& options);

  /// The contracts that `call` must meet, at least one. With none given, that of an undeclared tool.
  [[nodiscard]] Contracts contracts_for(const Item& call, Deciding deciding) const;

  std::map<std::string, Contract> contracts;
  std::set<std::string> addresses;  ///< In lower case.
  OwnHosts own_hosts;
  Programs programs = Programs::unknown;
  url::Seen well_known;  ///< Links that count as seen from the start.
  Mode mode = Mode::enforce;
  bool approvals = false;
};

}  // namespace coatcheck::guard
