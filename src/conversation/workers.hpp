#pragma once

// Asking the two workers: docs/protocol.md.

#include "conversation/session.hpp"

namespace coatcheck {

/// Returns the worker's reply. Throws `Fault` if it died, hung or met a limit.
Task<JsonObject> ask_worker(Run& run, AskWorker::Role role, std::string message);

[[nodiscard]] JsonObject worker_limits(const Limits& limits);

/// Whose code a realm is to run.
enum class Code : std::uint8_t {
  plan_reading,
  plan_writing,  ///< It may change its inputs.
  /// The core's own. Whether that runs can depend on a value, so it must not disturb the kept realm.
  core,
};

/// Runs `code` over the inputs of `computation`, and returns the labelled result or throws `Fault`.
/// `caught` says that the plan goes on after a throw, and so sees the changes made before it.
Task<Value> compute(Run& run, Computation& computation, std::string_view code, Code whose, bool caught);

/// The first way in which `value` does not fit `schema`, in words from `schema` alone.
Task<std::optional<std::string>> check_schema(Run& run, const Json& schema, const Json& value);

/// Ends the attempt with advice for what a worker called `unsupported`.
[[noreturn]] void fail_unsupported(const Json& what);

}  // namespace coatcheck
