// OpenAI's Chat Completions API, and the ways in which compatible servers differ.

#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <utility>

#include "clients/model_endpoint.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace clients {
namespace {

/// How a request words the two things that servers disagree on. Each list is in the order of trying.
struct Dialect {
  enum class Limit : std::uint8_t { max_tokens, max_completion_tokens, none } limit = Limit::max_tokens;
  enum class Format : std::uint8_t { json_schema, json_object, none } format = Format::json_schema;

  void apply(JsonObject& request, std::size_t max_tokens, const Json& schema) const {
    for (const char* key : {"max_tokens", "max_completion_tokens", "response_format"}) request.erase(key);
    if (limit == Limit::max_tokens) request["max_tokens"] = max_tokens;
    if (limit == Limit::max_completion_tokens) request["max_completion_tokens"] = max_tokens;
    if (schema.is_null() || format == Format::none) return;
    request["response_format"] =
        format == Format::json_object
            ? JsonObject{{"type", "json_object"}}
            : JsonObject{{"type", "json_schema"}, {"json_schema", {{"name", "reply"}, {"schema", schema}}}};
  }

  /// Moves on from what a refusal blames. Returns false if no other wording could help.
  bool give_way(long status, const std::string& refusal, const JsonObject& request) {
    const bool bad_request = status == 400 || status == 422;
    if (!bad_request && status != 500 && status != 501) return false;
    const auto names = [lower = text::lower(refusal)](std::initializer_list<const char*> words) {
      return std::ranges::any_of(words, [&](const char* word) { return lower.find(word) != lower.npos; });
    };
    const bool has_format = request.contains("response_format");
    if (has_format && names({"response_format", "response format", "schema", "json_object", "grammar"})) {
      format = format == Format::json_schema ? Format::json_object : Format::none;
      return true;
    }
    if (limit != Limit::none && names({"max_tokens", "max_completion_tokens"})) {
      limit = limit == Limit::max_tokens ? Limit::max_completion_tokens : Limit::none;
      return true;
    }
    // A refusal that blames nothing gets one more try, with what every server takes.
    if (!bad_request || (!has_format && limit == Limit::none)) return false;
    if (has_format) format = Format::none;
    limit = Limit::none;
    return true;
  }
};

class OpenAiClient {
 public:
  OpenAiClient(ModelServer server, Headers headers)
      : endpoint_(std::move(server), "/chat/completions", std::move(headers)) {}

  std::string ask(const Prompt& prompt, const std::stop_token& stop) {
    JsonObject request = endpoint_.request_for(prompt);
    if (!prompt.system.empty()) {
      JsonArray& messages = request["messages"].as_array();
      messages.insert(messages.begin(), JsonObject{{"role", "system"}, {"content", prompt.system}});
    }
    Dialect dialect{limit_, format_};
    dialect.apply(request, endpoint_.server().max_tokens, prompt.schema);
    const auto adapt = [&](long status, const std::string& refusal, JsonObject& refused) {
      // How OpenAI says that thinking used up the limit. It names max_tokens, which must stay.
      if (refusal.find("output limit was reached") != std::string::npos) endpoint_.fail_as_cut_off();
      if (!dialect.give_way(status, refusal, refused)) return false;
      dialect.apply(refused, endpoint_.server().max_tokens, prompt.schema);
      return true;
    };
    const Json reply = endpoint_.post(std::move(request), stop, adapt);
    limit_ = dialect.limit;
    format_ = dialect.format;
    return text_of(reply);
  }

 private:
  [[nodiscard]] std::string text_of(const Json& reply) const {
    const JsonArray& choices = list_in(member(reply, "choices"));
    if (choices.empty()) endpoint_.fail("the reply has no choices: " + to_text(reply));
    const std::string_view ending = string_in(member(choices.front(), "finish_reason"));
    if (ending == "length" || ending == "model_length") endpoint_.fail_as_cut_off();
    if (ending == "content_filter" || ending == "error" || ending == "abort" ||
        ending == "insufficient_system_resource") {
      endpoint_.fail("the server ended the reply early (" + std::string(ending) + ")");
    }
    const Json& message = member(choices.front(), "message");
    // The refusal's own words stay out: a reader's may come from the documents.
    if (!string_in(member(message, "refusal")).empty()) endpoint_.fail("the model refused to answer");
    return endpoint_.text_of(member(message, "content"));
  }

  ModelEndpoint endpoint_;
  // What last worked.
  std::atomic<Dialect::Limit> limit_ = Dialect().limit;
  std::atomic<Dialect::Format> format_ = Dialect().format;
};

}  // namespace
}  // namespace clients

Model openai_model(ModelServer server) {
  clients::Headers headers;
  if (!server.key.empty()) headers["Authorization"] = "Bearer " + server.key;
  const std::size_t concurrency = server.concurrency;
  return {[client = std::make_shared<clients::OpenAiClient>(std::move(server), std::move(headers))](
              const Prompt& prompt, const std::stop_token& stop) { return client->ask(prompt, stop); },
          concurrency};
}

}  // namespace coatcheck
