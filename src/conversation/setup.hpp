#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "coatcheck/json.hpp"
#include "coatcheck/limits.hpp"
#include "kernel/contract.hpp"

namespace coatcheck {

struct ToolSpec {
  std::string name;
  std::string description;
  Json input_schema;   ///< Null for any object.
  Json output_schema;  ///< Null if unknown.
  Contract contract;   ///< From `parse_contract`.
};

/// What stays the same for a whole conversation.
struct Setup {
  std::vector<ToolSpec> tools;
  std::vector<std::string> addresses;  ///< The user's own.
  std::string instructions;            ///< The app's words to the planner.
  std::string reader_instructions;
  std::string time_zone = "UTC";  ///< An IANA name. The host gives its workers the same one.
  Limits limits;
  std::string key;        ///< At least 16 secret bytes, kept apart from the saved state.
  std::string nonce;      ///< At least 16 random bytes, new for each `Core`.
  bool can_ask = false;   ///< Whether anybody answers cards.
  bool saves = false;     ///< Whether to make `Save` requests.
  bool progress = false;  ///< Whether to report `plan`, `step` and `failure` events.
  bool audits = false;    ///< Whether to report `decision` events.
};

}  // namespace coatcheck
