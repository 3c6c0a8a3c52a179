// What is sent to a model server, and what is made of its responses. No connection is involved.

#include "models/question.hpp"

#include <doctest/doctest.h>

#include <functional>

#include "models/pace.hpp"

namespace coatcheck::models {
namespace {

using namespace std::chrono_literals;

Prompt prompt_of(std::string text, const char* schema = "null") {
  return {"Be brief.", {{"user", std::move(text)}}, parse_json(schema)};
}

struct Served {
  long status;
  std::string body;
};

Served reply(const std::string& usage = "null", const std::string& finish = "stop") {
  return {200, R"({"choices":[{"message":{"content":"ok"},"finish_reason":")" + finish + R"("}],"usage":)" +
                   usage + "}"};
}
Served counted(std::size_t tokens) { return reply(R"({"prompt_tokens":)" + std::to_string(tokens) + "}"); }
Served refusal(std::string_view message, long status = 400) {
  return {status, to_text(JsonObject{{"error", JsonObject{{"message", message}}}})};
}

struct Server {
  explicit Server(const Api& api = openai_api, JsonObject parameters = {})
      : endpoint(api, {.base_url = "http://127.0.0.1", .model = "m", .parameters = std::move(parameters)}) {}

  ModelReply ask(const Prompt& prompt, const std::function<Served(const std::string&)>& respond) {
    requests.clear();
    for (Question question(endpoint, prompt);;) {
      requests.push_back(parse_json(question.body()));
      const Served served = respond(question.body());
      auto next = question.take({.status = served.status, .body = served.body});
      if (auto* found = std::get_if<ModelReply>(&next)) return *found;
    }
  }
  ModelReply ask(const Prompt& prompt, const Served& served) {
    return ask(prompt, [&](const std::string&) { return served; });
  }

  Endpoint endpoint;
  std::vector<Json> requests;
};

/// Refuses each request that holds `text`.
auto refusing(std::string text, const Served& refused) {
  return [text = std::move(text), refused](const std::string& body) {
    return body.find(text) == body.npos ? reply() : refused;
  };
}

TEST_CASE("each server's way to say that a prompt is too long ends the question at once") {
  for (const Served& served : {
           refusal("This model's maximum context length is 8192 tokens. However, your messages resulted in "
                   "8545 tokens."),
           refusal("This model's maximum context length is 4096 tokens. However, you requested 13192 tokens "
                   "(5000 in the messages, 8192 in the completion)."),
           refusal("prompt is too long: 213462 tokens > 200000 maximum"),
           refusal(
               "request (9000 tokens) exceeds the available context size (4096 tokens), try increasing it"),
           refusal("Context size has been exceeded.", 500),
           refusal("Input is too long for requested model."),
           refusal("This model's maximum prompt length is 131072 but the request contains 537812 tokens."),
           refusal("Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 50000.",
                   429),
           refusal("Your input exceeds the context window of this model.", 200),
           Served{400, R"({"error":{"message":"No.","code":"context_length_exceeded"}})"},
           Served{400, R"([{"error":{"message":"The input token count (1196265) exceeds the maximum"}}])"},
           Served{413, "<html>"},
           reply(R"({"prompt_tokens":4090,"completion_tokens":6})", "length"),
       }) {
    CAPTURE(served.body);
    Server server;
    CHECK_THROWS_AS(server.ask(prompt_of("Hi", "{}"), served), PromptTooLong);
    CHECK(server.requests.size() == 1);
  }
}

TEST_CASE("a prompt that fits, but not beside the reply's limit, is sent without the limit") {
  for (const char* message : {"This model's maximum context length is 8192 tokens. However, you requested "
                              "9000 tokens (808 in the messages, 8192 in the completion).",
                              "'max_tokens' is too large: 8192. This model's maximum context length is 4096 "
                              "tokens and your request has 2104 input tokens."}) {
    Server server;
    CHECK(server.ask(prompt_of("Hi", "{}"), refusing("max_tokens", refusal(message))).text == "ok");
    CHECK(server.requests.at(1).at_pointer("/response_format/type") == "json_schema");
  }
}

TEST_CASE("a rate limit that speaks of tokens is waited out") {
  Server server;
  CHECK_THROWS_WITH(server.ask(prompt_of("Hi"), refusal("Too many tokens, please wait.", 429)),
                    doctest::Contains("after 5 tries"));
}

TEST_CASE("a prompt that the server cut is noticed from the tokens that it counted") {
  std::string text;
  for (int i = 0; i < 500; ++i) text += "The quick brown fox jumps over the lazy dog. ";  // 5,000 tokens
  Server server;
  for (const std::size_t kept : {2048, 2050, 2051, 2502, 4096, 1777}) {
    CHECK_THROWS_AS(server.ask(prompt_of(text), counted(kept)), PromptTooLong);
  }
  for (const std::size_t all : {0, 4500, 5012, 5120, 7000})
    CHECK(server.ask(prompt_of(text), counted(all)).text == "ok");
  CHECK(server.ask(prompt_of(std::string(100'000, ' ') + std::string(10'000, '-')), counted(1024)).text ==
        "ok");
}

TEST_CASE("a rejected schema changes the wording for that schema alone") {
  for (const char* message :
       {"Invalid schema for response_format 'reply': 'oneOf' is not permitted.", "bad request"}) {
    Server server;
    const auto respond = refusing("oneOf", refusal(message));
    const Prompt odd = prompt_of("Hi", R"({"oneOf": []})");
    server.ask(odd, respond);
    server.ask(prompt_of("Hi", "{}"), respond);
    CHECK(server.requests.at(0).at_pointer("/response_format/type") == "json_schema");
    CHECK(server.requests.at(0).at("max_tokens") == 8192);
    server.ask(odd, respond);
    CHECK(server.requests.size() == 1);
  }
}

TEST_CASE("a server that takes no schema at all is not offered the next one") {
  Server server;
  const auto respond = refusing(
      "json_schema", refusal("'response_format' of type 'json_schema' is not supported with this model."));
  server.ask(prompt_of("Hi", "{}"), respond);
  server.ask(prompt_of("Hi", R"({"type": "string"})"), respond);
  CHECK(server.requests.at(0).at_pointer("/response_format/type") == "json_object");
}

TEST_CASE("a token limit among the parameters is the only one that is sent") {
  Server server(openai_api, {{"max_completion_tokens", 7}});
  server.ask(prompt_of("Hi"), reply());
  CHECK(server.requests.at(0).at("max_completion_tokens") == 7);
  CHECK(!server.requests.at(0).as_object().contains("max_tokens"));
}

Prompt with_files() {
  return {"", {{"user", "What?", {{"image/png", "AA=="}, {"application/pdf", "BB=="}}}}};
}

TEST_CASE("OpenAI gets images and PDFs as its own parts, and its usage is read") {
  Server server;
  const TokenUsage usage =
      server
          .ask(
              with_files(),
              reply(
                  R"({"prompt_tokens":30,"completion_tokens":4,"prompt_tokens_details":{"cached_tokens":20}})"))
          .usage;
  CHECK(std::vector{usage.input_tokens, usage.output_tokens, usage.cached_tokens} ==
        std::vector<std::size_t>{30, 4, 20});
  CHECK(server.requests.at(0).at_pointer("/messages/0/content") == parse_json(R"([
    {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}},
    {"type": "file", "file": {"filename": "attachment-2.pdf", "file_data": "data:application/pdf;base64,BB=="}},
    {"type": "text", "text": "What?"}])"));
}

Served message() {
  return {200, R"({"content":[{"type":"text","text":"ok"}],"usage":
    {"input_tokens":3,"cache_creation_input_tokens":7,"cache_read_input_tokens":20,"output_tokens":4}})"};
}

TEST_CASE("Anthropic gets images and PDFs as its own parts, and its usage is read") {
  Server server(anthropic_api);
  const TokenUsage usage = server.ask(with_files(), message()).usage;
  CHECK(std::vector{usage.input_tokens, usage.output_tokens, usage.cached_tokens} ==
        std::vector<std::size_t>{30, 4, 20});
  CHECK(server.requests.at(0).at_pointer("/messages/0/content") == parse_json(R"([
    {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA=="}},
    {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "BB=="}},
    {"type": "text", "text": "What?"}])"));
}

TEST_CASE("Anthropic's cache marks end the system prompt and the history, unless the server refuses them") {
  Server server(anthropic_api);
  const Prompt prompt{"Rules", {{"user", "a"}, {"assistant", "b"}, {"user", "c"}}};
  server.ask(prompt, message());
  CHECK(server.requests.at(0) == parse_json(R"({"model": "m", "max_tokens": 8192,
    "system": [{"type": "text", "text": "Rules", "cache_control": {"type": "ephemeral"}}],
    "messages": [{"role": "user", "content": "a"},
      {"role": "assistant", "content": [{"type": "text", "text": "b", "cache_control": {"type": "ephemeral"}}]},
      {"role": "user", "content": "c"}]})"));
  server.ask(prompt, [](const std::string& body) {
    return body.find("cache_control") == body.npos ? message()
                                                   : refusal("cache_control: Extra inputs are not permitted");
  });
  CHECK(server.requests.at(1).at("system") == "Rules");
}

TEST_CASE("after a 429 all requests wait, the oldest goes first, and successes restore the pace") {
  Pace pace;
  for (const int ticket : {1, 2, 3, 4}) CHECK(pace.enter(ticket, 4, 0ms) == 0ms);
  CHECK(pace.enter(5, 4, 0ms) == std::nullopt);
  pace.slow_down(100ms);
  for (const int ticket : {1, 2, 3, 4}) pace.leave(ticket);
  CHECK(pace.enter(5, 4, 30ms) == 70ms);
  CHECK(pace.enter(4, 4, 40ms) == 60ms);
  CHECK(pace.enter(5, 4, 100ms) == std::nullopt);
  for (const int ticket : {4, 5}) CHECK(pace.enter(ticket, 4, 100ms) == 0ms);
  CHECK(pace.enter(6, 4, 100ms) == std::nullopt);
  pace.speed_up();
  pace.speed_up();
  CHECK(pace.enter(6, 4, 100ms) == 0ms);
}

}  // namespace
}  // namespace coatcheck::models
