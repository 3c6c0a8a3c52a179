#pragma once

// OpenAI chat, OpenAI Responses and Anthropic messages, read into one form.

#include <cstdint>
#include <string>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck::guard {

struct Item {
  enum class Type : std::uint8_t {
    system,    ///< `content` is the app's text.
    user,      ///< `text` is in the user's role, which does not prove that the user wrote it.
    model,     ///< `content` is what the model wrote, outside a call that the app runs.
    call,      ///< `id`, `tool`, and `arguments` and `fault`.
    result,    ///< `id`, `content` and `failed`.
    document,  ///< `content` is untrusted and answers no call: an attachment, or a hosted search's result.
    unknown,   ///< Untrusted, and no source of anything.
  };

  Type type;
  const Json* content = nullptr;  ///< Points into the request.
  std::string id;
  std::string tool;
  std::string text;
  Json arguments;
  std::string fault;  ///< Why the call can't be read.
  bool failed = false;
};

struct Transcript {
  std::vector<Item> items;
  std::string fault;  ///< The first, if any. The rest is still read, so that its calls can be refused by id.
};

[[nodiscard]] Transcript read_transcript(const Json& system, const JsonArray& messages);

}  // namespace coatcheck::guard
