#pragma once

// The files in which the clients keep their conversations, as the events that a hook would have got.

#include <string>
#include <string_view>
#include <vector>

#include "hook/event.hpp"

namespace coatcheck::hook {

struct Recorded {
  Event event;
  std::string time;      ///< RFC 3339; empty if the file has none.
  std::size_t line = 0;  ///< Zero in a file that is one JSON value.
};

struct Transcript {
  const Client* client = nullptr;
  std::string conversation;  ///< In a sub-agent's file, its parent's. Empty if the file does not say.
  std::vector<Recorded> events;
};

/// Throws `Error` unless `text` is a transcript of one of the clients.
[[nodiscard]] Transcript read_transcript(std::string_view text, const std::string& path);

}  // namespace coatcheck::hook
