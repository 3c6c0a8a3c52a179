#pragma once

// Computations, in realms: docs/protocol.md.

#include "monitor/walk.hpp"

namespace coatcheck {

/// How a computation is used.
struct Usage {
  bool writes = false;      ///< The code may change its inputs.
  bool repeated = true;     ///< It may be in a loop, so large inputs go as excerpts.
  bool caught = false;      ///< The plan goes on after a throw, and so sees the changes made before it.
  std::size_t command = 0;  ///< Its place in the plan, so that a resume draws the same random numbers.
};

/// Runs `code` in a new realm over the inputs of `computation`, and returns the labelled result or throws
/// `Fault`.
Task<Value> compute(Walk& walk, Computation& computation, std::string_view code, Usage usage = {});

/// The first way in which `value` does not fit `schema`, in words from `schema` alone.
Task<std::optional<std::string>> check_schema(Walk& walk, const Json& schema, const Json& value);

}  // namespace coatcheck
