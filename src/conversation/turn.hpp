#pragma once

#include "conversation/run.hpp"

namespace coatcheck {

/// Plays the last turn of the record, new or resumed, and leaves `Done` as the open request.
Task<void> play_turn(Session& session);

/// Closes the books on the last turn. `packed` is its answer, or nothing if it has none.
void conclude(Session& session, std::optional<JsonObject> packed = std::nullopt);

}  // namespace coatcheck
