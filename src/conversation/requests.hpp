#pragma once

// All that the core asks of its host, and the replies to each.

#include <cstdint>
#include <string>
#include <variant>

#include "coatcheck/prompt.hpp"
#include "coatcheck/turn.hpp"

namespace coatcheck {

/// Reply: a string, the model's text as it came.
struct AskModel {
  enum class Role : std::uint8_t { planner, reader } role;
  Prompt prompt;
};

/// Reply: the result. A `Failure` carries the tool's error text.
struct CallTool {
  std::string tool;
  Json arguments;
};

/// Reply: what the contract's function returned.
struct AskContract {
  std::string tool;
  std::string key;  ///< "readers", "audience" or "carries".
  Json arguments;
  Json result;  ///< For "readers".
};

/// Reply: through `Core::answer` alone.
struct ShowCard {
  Card card;
};

/// Reply: a string, the worker's message as it came (docs/protocol.md). After a `Failure` the host
/// discards that worker, and starts another for the next request.
struct AskWorker {
  enum class Role : std::uint8_t { guest, realm } role;
  std::string message;
};

/// Reply: null, once `state` is durable.
struct Save {
  std::string state;
};

/// The turn is over. It takes no reply.
struct Done {
  Result result;
};

using Request = std::variant<Done, AskModel, CallTool, AskContract, ShowCard, AskWorker, Save>;

struct Failure {
  std::string message;
  /// A worker ran past its time or sent too much, or a tool's result was too large or deep to read.
  bool over_limit = false;
};

using Reply = std::variant<Json, Failure>;

}  // namespace coatcheck
