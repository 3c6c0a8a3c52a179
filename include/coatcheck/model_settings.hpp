#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <string>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// The settings that the functions of coatcheck/model_servers.hpp take.
struct ModelServer {
  std::string base_url;  ///< Such as "http://127.0.0.1:8080/v1" or "https://api.anthropic.com".
  std::string model;
  std::string key;                ///< Empty for none. It goes to `base_url` alone, and into no error text.
  std::size_t max_tokens = 8192;  ///< Of one reply, thinking included. 0 leaves it to an OpenAI server.
  std::chrono::milliseconds timeout = std::chrono::minutes(10);  ///< For one request.
  /// The longest wait before a retry. A server that asks for more fails the call at once.
  std::chrono::milliseconds max_wait = std::chrono::minutes(1);
  /// More members of each request, such as "temperature". A token limit or a `response_format` here is
  /// sent as it is, in place of Coatcheck's own.
  JsonObject parameters;
  /// More headers of each request. Their values go into no error text.
  std::map<std::string, std::string> headers;
  /// How many requests may be open at once, with those of other models on the same server and key.
  std::size_t concurrency = 8;
};

}  // namespace coatcheck
