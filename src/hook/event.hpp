#pragma once

// What happens in a conversation, in one form for every client, and for live events as for transcripts.

#include <cstdint>
#include <string>
#include <string_view>

#include "coatcheck/json.hpp"
#include "hook/clients.hpp"

namespace coatcheck::hook {

struct Event {
  enum class Type : std::uint8_t {
    nothing,  ///< Nothing that the guard needs to know.
    unseen,   ///< The model got text that the hook can't see: a summary, or an earlier conversation.
    prompt,   ///< `text`, `attached` and `is_relayed`.
    call,     ///< `id`, `tool`, `arguments` and `folder`.
    result,   ///< `id`, `output` and `failed`; if there is no id, also `tool` and `arguments`.
  };

  Type type = Type::nothing;
  std::string conversation;  ///< A sub-agent's is that of its parent.
  std::string text;          ///< It is in the user's role, which does not prove that the user wrote it.
  std::string attached;      ///< The text of the files that came with it.
  bool is_relayed = false;   ///< The client says that the user did not write it.
  std::string id;            ///< Empty if the client gives calls none.
  std::string tool;
  Json arguments;
  std::string folder;  ///< The working directory.
  Json output;
  bool failed = false;
};

/// Reads what the client gave its hook. Throws `Error`.
[[nodiscard]] Event read_event(const Client& client, std::string_view text);

/// A prompt, by who wrote each part.
struct PromptParts {
  std::string_view typed;     ///< By the user.
  std::string_view attached;  ///< Files that the user named.
  std::string_view relayed;   ///< By the client or a model, such as a sub-agent's report.
  bool brings_more = false;   ///< The client adds text that the prompt lacks: `@file`, `/command`.
};

/// Clients put more than the user's words through the event for a prompt.
[[nodiscard]] PromptParts parts_of(std::string_view prompt);

}  // namespace coatcheck::hook
