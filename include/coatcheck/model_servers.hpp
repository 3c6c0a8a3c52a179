#pragma once

// Models behind an HTTP API. docs/configuration.md says how they retry and what they adapt to.

#include <chrono>
#include <cstddef>
#include <map>
#include <string>

#include "coatcheck/model.hpp"

namespace coatcheck {

struct ModelServer {
  std::string base_url;  ///< Such as "http://127.0.0.1:8080/v1" or "https://api.anthropic.com".
  std::string model;
  std::string key;                ///< Empty for none. It goes to `base_url` alone, and into no error text.
  std::size_t max_tokens = 8192;  ///< Of one reply, thinking included.
  std::chrono::milliseconds timeout = std::chrono::minutes(10);  ///< For one request.
  /// The longest wait before a retry. A server that asks for more fails the call at once.
  std::chrono::milliseconds max_wait = std::chrono::minutes(1);
  JsonObject parameters;  ///< More members of each request, such as "temperature".
  /// More headers of each request. Their values go into no error text.
  std::map<std::string, std::string> headers;
  std::size_t concurrency = 8;  ///< How many requests may be open at once.
};

// Both throw `Error` for a bad setting, and connect only when the model is asked. The model may be
// copied, and asked from several threads. It throws `Error` with one line that names the cause.

/// A server with OpenAI's Chat Completions API.
[[nodiscard]] Model openai_model(ModelServer server);

/// A server with Anthropic's Messages API.
[[nodiscard]] Model anthropic_model(ModelServer server);

}  // namespace coatcheck
