#pragma once

// The runtime's whole API. The guard is in coatcheck/guard.hpp.

#include "coatcheck/conversation.hpp"  // IWYU pragma: export
