#pragma once

#include <optional>
#include <string>

#include "conversation/session.hpp"

namespace coatcheck {

/// Plays the last turn of the record, new or resumed, and leaves `Done` as the open request.
Task<void> play_turn(Run& run, std::optional<std::string> first_plan);

}  // namespace coatcheck
