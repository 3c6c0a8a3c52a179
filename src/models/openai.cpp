// OpenAI's Chat Completions API.

#include <algorithm>
#include <utility>

#include "models/api.hpp"

namespace coatcheck::models {
namespace {
namespace openai {

std::string url(const ModelServer& server) { return below(server.base_url, "/chat/completions"); }

Headers headers(const ModelServer& server) {
  return server.key.empty() ? Headers() : Headers{{"Authorization", "Bearer " + server.key}};
}

Json content_of(const Message& message) {
  if (message.attachments.empty()) return Json(message.text);
  JsonArray parts;
  for (const Attachment& attachment : message.attachments) {
    const std::string data = "data:" + attachment.media_type + ";base64," + attachment.data;
    const std::string name = "attachment-" + std::to_string(parts.size() + 1) + ".pdf";
    parts.push_back(
        is_pdf(attachment)
            ? JsonObject{{"type", "file"}, {"file", JsonObject{{"filename", name}, {"file_data", data}}}}
            : JsonObject{{"type", "image_url"}, {"image_url", JsonObject{{"url", data}}}});
  }
  if (!message.text.empty()) parts.push_back(JsonObject{{"type", "text"}, {"text", message.text}});
  return parts;
}

JsonObject request(const ModelServer& server, const Prompt& prompt, const Dialect& dialect) {
  JsonArray messages;
  if (!prompt.system.empty()) messages.push_back(JsonObject{{"role", "system"}, {"content", prompt.system}});
  for (const Message& message : prompt.messages) {
    messages.push_back(JsonObject{{"role", message.role}, {"content", content_of(message)}});
  }
  JsonObject members;
  members["messages"] = std::move(messages);
  if (dialect.limit == Dialect::Limit::max_tokens) members["max_tokens"] = server.max_tokens;
  if (dialect.limit == Dialect::Limit::max_completion_tokens)
    members["max_completion_tokens"] = server.max_tokens;
  if (dialect.format == Dialect::Format::json_object)
    members["response_format"] = JsonObject{{"type", "json_object"}};
  if (dialect.format == Dialect::Format::json_schema) {
    members["response_format"] = JsonObject{
        {"type", "json_schema"}, {"json_schema", JsonObject{{"name", "reply"}, {"schema", prompt.schema}}}};
  }
  return members;
}

TokenUsage usage_in(const Json& usage) {
  const std::size_t input = count_in(member(usage, "prompt_tokens"));
  const std::size_t cached =
      std::max(count_in(member(member(usage, "prompt_tokens_details"), "cached_tokens")),
               count_in(member(usage, "prompt_cache_hit_tokens")));  // DeepSeek
  // Some gateways count the cached tokens apart, as the API behind them does.
  return {cached > input ? input + cached : input, count_in(member(usage, "completion_tokens")), cached};
}

Completion completion(const Json& response) {
  using enum Completion::Ending;
  const JsonArray& choices = list_in(member(response, "choices"));
  if (choices.empty()) throw Error("the reply has no choices: " + to_text(response));
  const Json& message = member(choices.front(), "message");
  const std::string name(string_in(member(choices.front(), "finish_reason")));
  Completion read{whole, name, {text_of(member(message, "content")), usage_in(member(response, "usage"))}};
  if (!string_in(member(message, "refusal")).empty()) read.ending = refused;
  if (name == "length") read.ending = token_limit;
  if (name == "model_length" || name == "model_context_window_exceeded") read.ending = context_full;
  if (name == "content_filter" || name == "error" || name == "abort" ||
      name == "insufficient_system_resource") {
    read.ending = early;
  }
  return read;
}

}  // namespace openai
}  // namespace

const Api openai_api{openai::url,        openai::headers,        openai::request,
                     openai::completion, {.cache_marks = false}, false};

}  // namespace coatcheck::models
