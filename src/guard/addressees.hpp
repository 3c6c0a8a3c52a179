#pragma once

// To whom a call's arguments are addressed.

#include <string>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"
#include "kernel/contract.hpp"

namespace coatcheck::guard {

/// Each recipient, less a display name and in lower case.
[[nodiscard]] std::vector<std::string> recipients_in(std::string_view tool, const Json& arguments,
                                                     const Contract& contract);

/// Whether `c` may group the digits of a phone number or an IBAN.
[[nodiscard]] bool is_number_mark(char c);
/// Whether `text` could be a phone number or an IBAN.
[[nodiscard]] bool is_number_address(std::string_view text);

}  // namespace coatcheck::guard
