#pragma once

// The whole API: docs/cpp.md.

#include "coatcheck/conversation.hpp"   // IWYU pragma: export
#include "coatcheck/guard.hpp"          // IWYU pragma: export
#include "coatcheck/mcp.hpp"            // IWYU pragma: export
#include "coatcheck/model_servers.hpp"  // IWYU pragma: export
