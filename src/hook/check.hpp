#pragma once

#include <string_view>

namespace coatcheck::hook {

/// Whether this is the prompt with which `hook check`, or a user, asks the hook for a sign of life.
[[nodiscard]] bool is_check_prompt(std::string_view prompt);

}  // namespace coatcheck::hook
