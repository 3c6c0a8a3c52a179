#pragma once

// Asking the two workers: docs/protocol.md.

#include "conversation/session.hpp"

namespace coatcheck {

/// Returns the worker's reply. Throws `Fault` if it died, hung or met a limit.
Task<JsonObject> ask_worker(Run& run, AskWorker::Role role, std::string message);

[[nodiscard]] JsonObject worker_limits(const Limits& limits);

/// How a computation is used.
struct Usage {
  bool writes = false;  ///< The code may change its inputs.
  bool caught = false;  ///< The plan goes on after a throw, and so sees the changes made before it.
  // Its place in the turn, so that a resume draws the same random numbers.
  std::size_t plan = 0;
  std::size_t command = 0;
};

/// Runs `code` in a new realm over the inputs of `computation`, and returns the labelled result or throws
/// `Fault`.
Task<Value> compute(Run& run, Computation& computation, std::string_view code, Usage usage = {});

/// The first way in which `value` does not fit `schema`, in words from `schema` alone.
Task<std::optional<std::string>> check_schema(Run& run, const Json& schema, const Json& value);

/// Ends the attempt with advice for what a worker called `unsupported`.
[[noreturn]] void fail_unsupported(const Json& what);

}  // namespace coatcheck
