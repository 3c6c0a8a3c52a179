#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "coatcheck/prompt.hpp"

namespace coatcheck {

/// Returns the reply's text, or throws, which ends the turn as `MODEL_FAILED`. It should return soon
/// after a stop is requested; what it returns then is dropped.
using Model = std::function<std::string(const Prompt&, std::stop_token)>;

}  // namespace coatcheck
