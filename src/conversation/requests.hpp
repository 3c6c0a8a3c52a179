#pragma once

// All that the core asks of its host, and the replies to each.

#include <cstdint>
#include <string>
#include <variant>

#include "coatcheck/turn.hpp"
#include "monitor/messages.hpp"

namespace coatcheck {

/// Reply: what the contract's function returned.
struct AskContract {
  std::string tool;
  std::string key;  ///< "readers", "audience", "carries" or "says".
  Json arguments;
  Json result;  ///< For "readers".
};

/// Reply: through `Core::answer` alone.
struct ShowCard {
  Card card;
};

/// Reply: null, once the guest is gone with all that it has been told. The next request gets a new one.
struct DropGuest {};

/// Reply: null, once `state` is durable.
struct Save {
  std::string state;
};

/// Reply: null, once `text` is in the journal. It is lines of ASCII.
struct WriteJournal {
  enum class How : std::uint8_t {
    append,   ///< It need not outlast a power cut yet.
    commit,   ///< Append, and make the whole journal durable. The text may be empty.
    replace,  ///< Atomically and durably.
  } how;
  std::string text;
};

/// The turn is over. It takes no reply.
struct Done {
  Result result;
};

using Request =
    std::variant<Done, AskModel, CallTool, AskContract, ShowCard, AskWorker, DropGuest, Save, WriteJournal>;

struct OpenRequest {
  std::uint64_t number = 0;
  Request request;
  /// A reader question or a plain read that is to be served in the background, beside later requests.
  /// Of the others, only one is open at a time.
  bool beside = false;
};

}  // namespace coatcheck
