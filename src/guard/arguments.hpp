#pragma once

// What a call's arguments would send out, and to whom.

#include <string>
#include <vector>

#include "coatcheck/json.hpp"
#include "kernel/contract.hpp"

namespace coatcheck::guard {

struct OutgoingUrl {
  std::string url;
  Json* locator = nullptr;  ///< The argument, if it is this URL and nothing else.
};

/// Every URL to check, in keys as in values. The results point into `arguments`.
[[nodiscard]] std::vector<OutgoingUrl> urls_in(Json& arguments, const Contract& contract);

/// Each recipient, less a display name and in lower case.
[[nodiscard]] std::vector<std::string> recipients_in(const Json& arguments, const Contract& contract);

/// Whether the call runs a program, which can print any URL. Without a contract, the arguments' names say.
[[nodiscard]] bool runs_program(const Json& arguments, const Contract& contract);

}  // namespace coatcheck::guard
