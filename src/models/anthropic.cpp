// Anthropic's Messages API.

#include <utility>

#include "models/api.hpp"

namespace coatcheck::models {
namespace {
namespace anthropic {

std::string url(const ModelServer& server) {
  // Anthropic's own libraries take a base without the version, and OpenAI's take one with it.
  const bool has_version = below(server.base_url, "?").find("/v1?") != std::string::npos;
  return below(server.base_url, has_version ? "/messages" : "/v1/messages");
}

Headers headers(const ModelServer& server) {
  Headers all{{"anthropic-version", "2023-06-01"}};
  if (!server.key.empty()) all["x-api-key"] = server.key;
  return all;
}

JsonArray blocks_of(const Message& message) {
  JsonArray blocks;
  for (const Attachment& attachment : message.attachments) {
    JsonObject source{{"type", "base64"}, {"media_type", attachment.media_type}, {"data", attachment.data}};
    blocks.push_back(
        JsonObject{{"type", is_pdf(attachment) ? "document" : "image"}, {"source", std::move(source)}});
  }
  if (!message.text.empty()) blocks.push_back(JsonObject{{"type", "text"}, {"text", message.text}});
  return blocks;
}

/// With a cache mark, the server keeps the prompt up to here for the next request.
Json content_of(const Message& message, bool cache_mark) {
  if (message.attachments.empty() && !cache_mark) return Json(message.text);
  JsonArray blocks = blocks_of(message);
  if (cache_mark && !blocks.empty())
    blocks.back().get_object()["cache_control"] = JsonObject{{"type", "ephemeral"}};
  return blocks;
}

JsonObject request(const ModelServer& server, const Prompt& prompt, const Dialect& dialect) {
  JsonArray messages;
  for (const Message& message : prompt.messages) {
    // Writing to the cache costs extra, and the last message is seldom sent again.
    const bool ends_history = messages.size() + 2 == prompt.messages.size();
    messages.push_back(JsonObject{{"role", message.role},
                                  {"content", content_of(message, dialect.cache_marks && ends_history)}});
  }
  JsonObject members{{"max_tokens", server.max_tokens}};
  if (!prompt.system.empty()) members["system"] = content_of({.text = prompt.system}, dialect.cache_marks);
  members["messages"] = std::move(messages);
  return members;
}

TokenUsage usage_in(const Json& usage) {
  const auto count = [&](const char* key) { return count_in(member(usage, key)); };
  const std::size_t cached = count("cache_read_input_tokens");
  return {count("input_tokens") + count("cache_creation_input_tokens") + cached, count("output_tokens"),
          cached};
}

Completion completion(const Json& response) {
  using enum Completion::Ending;
  const Json& content = member(response, "content");
  const std::string name(string_in(member(response, "stop_reason")));
  Completion read{whole, name, {text_of(content), usage_in(member(response, "usage"))}};
  if (name == "max_tokens") read.ending = token_limit;
  if (name == "model_context_window_exceeded") read.ending = context_full;
  if (name == "refusal") read.ending = refused;
  if (name == "pause_turn" || name == "schema_enforcement_failed") read.ending = early;
  if (read.ending == whole && !content.is_array())
    throw Error("the reply has no content: " + to_text(response));
  return read;
}

}  // namespace anthropic
}  // namespace

const Api anthropic_api{anthropic::url,
                        anthropic::headers,
                        anthropic::request,
                        anthropic::completion,
                        {Dialect::Limit::none, Dialect::Format::none},
                        true};

}  // namespace coatcheck::models
