#pragma once

// What the app says about a call: its contract's functions before it, and its reply after it.

#include "conversation/run.hpp"

namespace coatcheck {

/// Fills in what the contract's `audience` and `carries` functions say now.
Task<void> ask_circumstances(Walk& walk, const Call& call, const std::string& key, Circumstances& facts);

/// What one of the contract's functions returns. If it fails, the turn ends as `BLOCKED`.
Task<Json> ask_contract(Walk& walk, const Call& call, const char* function, const Json* result = nullptr);

/// The labelled result of a call that was made. Throws `Fault` for a failure.
Task<Value> take_result(Walk& walk, const Call& call, const std::string& key, const Reply& reply);

/// Stands for the result of a call that was not made, with as much of its label as the call alone gives.
[[nodiscard]] Value unknown_result(Walk& walk, const Call& call);

}  // namespace coatcheck
