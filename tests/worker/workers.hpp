#pragma once

#include <string>
#include <variant>

#include "host/worker_process.hpp"

namespace coatcheck::testing {

/// The program of probe.cpp, started as a worker is.
inline WorkerProcess start_probe(const Limits& limits = {.compute_ms = 60'000}) {
  return {PROBE_PROGRAM, AskWorker::Role::realm, "UTC", limits};
}

/// The reply's text, or its failure after "failed: " or "over a limit: ".
inline std::string outcome(const Reply& reply) {
  if (const auto* failure = std::get_if<Failure>(&reply)) {
    return (failure->over_limit ? "over a limit: " : "failed: ") + failure->message;
  }
  return std::string(std::get<Json>(reply).as_string());
}

}  // namespace coatcheck::testing
