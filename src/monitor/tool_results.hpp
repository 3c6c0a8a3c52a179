#pragma once

// What the app says about a call: its contract's functions before it, and its reply after it.

#include "monitor/walk.hpp"

namespace coatcheck {

/// Fills in what the contract's `audience` and `carries` functions say now.
Task<void> ask_circumstances(Walk& walk, const Call& call, const std::string& key, Circumstances& facts);

/// Ends the turn as `BLOCKED`, for a function that failed.
[[noreturn]] void fail_to_judge(const Call& call, const std::string& cause);

/// The labelled result of a call that was made. Throws `Fault` for a failure.
Task<Value> take_result(Walk& walk, const Call& call, const std::string& key, const Reply& reply);

}  // namespace coatcheck
