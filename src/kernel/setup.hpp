#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "coatcheck/json.hpp"
#include "coatcheck/limits.hpp"
#include "kernel/permit.hpp"

namespace coatcheck {

struct ToolSpec {
  std::string name;
  std::string description;
  Json input_schema;            ///< Null for any object.
  Json output_schema;           ///< Null if unknown.
  Contract contract;            ///< From `parse_contract`.
  std::size_t concurrency = 1;  ///< How many of its plain reads may be open at once.
};

/// What stays the same for a whole conversation.
struct Setup {
  std::vector<ToolSpec> tools;
  JsonArray permits;                   ///< Each with the keys of docs/contracts.md.
  std::vector<std::string> addresses;  ///< The user's own.
  std::string instructions;            ///< The app's words to the planner.
  std::string reader_instructions;
  std::string time_zone = "UTC";  ///< The host gives its workers the same one.
  Limits limits;
  std::string key;                     ///< At least 16 secret bytes, kept apart from the saved state.
  std::string nonce;                   ///< At least 16 random bytes, new for each `Core`.
  std::size_t reader_concurrency = 1;  ///< How many reader questions may be open at once.
  /// Milliseconds on a steady clock, which bound looking ahead. Without it, only counts do.
  std::function<std::int64_t()> stopwatch;
  bool has_planner = true;  ///< Without one, a turn has the plan that it brings and no other.
  bool can_ask = false;     ///< Whether anybody answers cards.
  bool saves = false;       ///< Whether to make `Save` requests.
  bool journals = false;    ///< Whether to make `WriteJournal` requests too.
  bool progress = false;    ///< Whether to report `plan`, `step` and `failure` events.
  bool audits = false;      ///< Whether to report `decision` events.
};

}  // namespace coatcheck
