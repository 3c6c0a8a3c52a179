// Anthropic's Messages API.

#include <utility>

#include "clients/model_endpoint.hpp"

namespace coatcheck {
namespace {

using clients::member;

std::string ask(const clients::ModelEndpoint& endpoint, const Prompt& prompt, const std::stop_token& stop) {
  JsonObject request = endpoint.request_for(prompt);
  request["max_tokens"] = endpoint.server().max_tokens;
  if (!prompt.system.empty()) request["system"] = prompt.system;

  const Json reply = endpoint.post(std::move(request), stop);
  const Json& ending = member(reply, "stop_reason");
  if (ending == "max_tokens" || ending == "model_context_window_exceeded") endpoint.fail_as_cut_off();
  if (ending == "refusal") endpoint.fail("the model refused to answer");
  if (ending == "pause_turn" || ending == "schema_enforcement_failed") {
    endpoint.fail("the server ended the reply early (" + std::string(clients::string_in(ending)) + ")");
  }
  if (!member(reply, "content").is_array()) endpoint.fail("the reply has no content: " + to_text(reply));
  return endpoint.text_of(member(reply, "content"));
}

}  // namespace

Model anthropic_model(ModelServer server) {
  clients::Headers headers{{"anthropic-version", "2023-06-01"}};
  if (!server.key.empty()) headers["x-api-key"] = server.key;
  // Anthropic's own libraries take a base without the version, and OpenAI's take one with it.
  const bool has_version = clients::below(server.base_url, "?").find("/v1?") != std::string::npos;
  const std::size_t concurrency = server.concurrency;
  return {[endpoint = clients::ModelEndpoint(std::move(server), has_version ? "/messages" : "/v1/messages",
                                             std::move(headers))](
              const Prompt& prompt, const std::stop_token& stop) { return ask(endpoint, prompt, stop); },
          concurrency};
}

}  // namespace coatcheck
