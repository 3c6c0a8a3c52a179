#pragma once

// The requests that the monitor makes, and how replies come back to it.

#include <cstdint>
#include <string>
#include <variant>

#include "coatcheck/prompt.hpp"

namespace coatcheck {

/// Reply: the model's text as it came, or `{"text", "usage": {"input_tokens", "output_tokens",
/// "cached_tokens"}}`.
struct AskModel {
  enum class Role : std::uint8_t { planner, reader, delegate } role;
  Prompt prompt;
  std::string key;  ///< Stands for a question about documents.
};

/// Reply: the result. A `Failure` carries the tool's error text. Only the gate can make one.
class CallTool {
 public:
  std::string tool;
  Json arguments;
  std::string key;  ///< Stands for the call.

 private:
  friend class Gate;
  explicit CallTool() = default;
};

/// Reply: a string, the worker's message as it came (docs/protocol.md). After a `Failure`, or if the request
/// is withdrawn, the host discards that worker, and starts another for the next request.
struct AskWorker {
  enum class Role : std::uint8_t { guest, realm } role;
  std::string message;
};

struct Failure {
  std::string message;
  /// A worker ran past its time or sent too much, a tool's result was too large or deep to read, or a
  /// prompt was too long for its model.
  bool over_limit = false;
};

using Reply = std::variant<Json, Failure>;

/// Something that came in from outside, with what it answers. The two stay together from the host to the
/// monitor, so a replay or an early request that picks the wrong one ends the turn, and mislabels nothing.
struct Receipt {
  std::string kind;
  std::string key;  ///< Stands for the request.
  Reply reply;

  /// Both end the turn if it answers something else.
  [[nodiscard]] const Reply& reply_to(std::string_view wanted_kind, std::string_view wanted_key) const;
  [[nodiscard]] const Json& json(std::string_view wanted_kind, std::string_view wanted_key) const {
    return std::get<Json>(reply_to(wanted_kind, wanted_key));
  }

  /// A line of the journal: `[kind, key, value]`, or for a failure `[kind, key, message, over_limit]`.
  [[nodiscard]] std::string line() const;
  [[nodiscard]] static Receipt in_line(Json line);
};

}  // namespace coatcheck
