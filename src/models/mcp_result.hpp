#pragma once

// From the result of an MCP tool call to the value that a plan gets: docs/configuration.md.

#include "coatcheck/json.hpp"

namespace coatcheck::models {

/// What a tool has promised about its results.
struct ResultForm {
  /// From a tool's contract and output schema, either of which may be null.
  [[nodiscard]] static ResultForm of(const Json& contract, const Json& output_schema);

  bool is_json = false;      ///< The contract says `parse = "json"`.
  bool is_declared = false;  ///< Plans or the contract count on a shape, so the value is never wrapped.
  bool is_list = false;      ///< The contract's `returns` is a list.
};

/// Under `is_json`, a string that it returns is JSON text, for the conversation to parse. Throws `Error`
/// with the tool's own words if the result is a failure.
[[nodiscard]] Json mcp_value(Json result, const ResultForm& form);

}  // namespace coatcheck::models
