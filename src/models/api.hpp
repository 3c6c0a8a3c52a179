#pragma once

// The requests and replies of each model API.

#include <cstdint>
#include <string>
#include <string_view>

#include "coatcheck/model_settings.hpp"
#include "coatcheck/prompt.hpp"
#include "models/server_text.hpp"

namespace coatcheck::models {

/// How a request words what servers disagree on. Each list is in the order of trying.
struct Dialect {
  enum class Limit : std::uint8_t { max_tokens, max_completion_tokens, none } limit = Limit::max_tokens;
  enum class Format : std::uint8_t { json_schema, json_object, none } format = Format::json_schema;
  bool cache_marks = true;
};

/// A successful response, in the terms that all APIs share.
struct Completion {
  enum class Ending : std::uint8_t {
    whole,
    token_limit,
    context_full,
    refused,
    early
  } ending = Ending::whole;
  std::string ending_name;  ///< The server's own word.
  ModelReply reply;
};

struct Api {
  std::string (*url)(const ModelServer& server);
  Headers (*headers)(const ModelServer& server);
  /// The members of the request, less `model` and the server's `parameters`. Throws `Error` for an
  /// attachment that the API can't carry.
  JsonObject (*request)(const ModelServer& server, const Prompt& prompt, const Dialect& dialect);
  /// Throws `Error` if `response` is not of this API.
  Completion (*completion)(const Json& response);
  Dialect dialect;   ///< The wording to try first, with nothing that the API lacks.
  bool needs_limit;  ///< Whether every request has `max_tokens`, whatever the dialect.
};

extern const Api openai_api;
extern const Api anthropic_api;

/// `url` with `suffix` after its path, before any query.
[[nodiscard]] std::string below(std::string_view url, std::string_view suffix);
/// The text of a message's content: a string, or a list whose blocks other than text are skipped.
[[nodiscard]] std::string text_of(const Json& content);
/// The number of tokens, or 0 if `value` is none.
[[nodiscard]] std::size_t count_in(const Json& value);
/// Whether it is a PDF; if not, it is an image. Throws `Error` for anything else.
[[nodiscard]] bool is_pdf(const Attachment& attachment);

}  // namespace coatcheck::models
