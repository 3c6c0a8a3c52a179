// The core's side of src/models/: all of a model client but its HTTP transport.

#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "calls.hpp"
#include "models/mcp_result.hpp"
#include "models/pace.hpp"
#include "models/question.hpp"

namespace coatcheck::js {
namespace {

using models::Pace;

Pace::Time time_at(const JsonObject& object, std::string_view key) {
  return Pace::Time(object.at(key).to_number<std::int64_t>());
}

ModelServer server_in(const JsonObject& head) {
  ModelServer server{.base_url = text_at(head, "baseUrl"),
                     .model = text_at(head, "model"),
                     .key = text_at(head, "key"),
                     .max_tokens = head.at("maxTokens").to_number<std::size_t>(),
                     .timeout = time_at(head, "timeoutMs"),
                     .max_wait = time_at(head, "maxWaitMs"),
                     .parameters = head.at("extra").as_object(),
                     .concurrency = head.at("concurrency").to_number<std::size_t>()};
  for (const auto& [name, value] : head.at("headers").as_object())
    server.headers[name] = text_of(value, "a header");
  return server;
}

Prompt prompt_in(const Json& given) {
  Prompt prompt{.system = text_of(models::member(given, "system"), "system"),
                .schema = models::member(given, "schema")};
  for (const Json& each : models::list_in(models::member(given, "messages"))) {
    Message& message = prompt.messages.emplace_back();
    message.role = text_of(models::member(each, "role"), "role");
    message.text = text_of(models::member(each, "content"), "content");
    for (const Json& file : models::list_in(models::member(each, "attachments"))) {
      message.attachments.push_back({text_of(models::member(file, "media_type"), "media_type"),
                                     text_of(models::member(file, "data"), "data")});
    }
  }
  return prompt;
}

/// A rate limit is the account's, so all models that use one keep one pace.
std::shared_ptr<Pace> pace_for(const std::string& account) {
  static std::map<std::string, std::weak_ptr<Pace>> paces;
  std::erase_if(paces, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Pace> pace = paces[account].lock();
  if (!pace) paces[account] = pace = std::make_shared<Pace>();
  return pace;
}

class Client {
 public:
  explicit Client(const JsonObject& head)
      : endpoint_(head.at("api") == "openai" ? models::openai_api : models::anthropic_api, server_in(head)),
        pace_(pace_for(endpoint_.account())) {}

  std::string serve(const Call& call) {
    if (call.method == "endpoint") return frame(endpoint());
    if (call.method == "describe") return frame(nullptr, endpoint_.describe(call.body));
    const auto ticket = call.head.at("ticket").to_number<Pace::Ticket>();
    if (call.method == "ask") {
      asked_.try_emplace(ticket, endpoint_, prompt_in(parse_json(call.body)));
      return frame(nullptr);
    }
    if (call.method == "body") return frame(nullptr, asked_.at(ticket).question.body());
    if (call.method == "take") return take(asked_.at(ticket).question, call);

    JsonObject turn;
    if (call.method == "enter") {
      const auto wait = pace_->enter(ticket, endpoint_.server().concurrency, time_at(call.head, "now"));
      if (wait) turn["wait"] = wait->count();
    } else {
      pace_->leave(ticket);
      if (call.method == "end") asked_.erase(ticket);
    }
    if (const auto next = pace_->next(); next && next != ticket) turn["next"] = *next;
    return frame(turn);
  }

 private:
  struct Asked {
    Asked(models::Endpoint& endpoint, Prompt given) : prompt(std::move(given)), question(endpoint, prompt) {}
    Prompt prompt;
    models::Question question;
  };

  [[nodiscard]] JsonObject endpoint() const {
    JsonObject headers;
    for (const auto& [name, value] : endpoint_.headers()) headers[name] = value;
    return {{"url", endpoint_.url()},
            {"headers", headers},
            {"largest", models::largest_response},
            {"tooLarge", endpoint_.describe_excess()},
            {"timedOut", endpoint_.describe_timeout()}};
  }

  std::string take(models::Question& question, const Call& call) {
    try {
      const auto next =
          question.take({call.head.at("status").to_number<long>(), time_at(call.head, "retryAfterMs"),
                         text_at(call.head, "shouldRetry"), call.body});
      if (const auto* again = std::get_if<models::SendAgain>(&next)) {
        if (again->slows_all) pace_->slow_down(time_at(call.head, "now") + again->wait);
        return frame(JsonObject{{"kind", "again"}, {"wait", again->slows_all ? 0 : again->wait.count()}});
      }
      pace_->speed_up();
      const auto& [text, usage] = std::get<ModelReply>(next);
      const JsonObject counts{{"input_tokens", usage.input_tokens},
                              {"output_tokens", usage.output_tokens},
                              {"cached_tokens", usage.cached_tokens}};
      return frame(JsonObject{{"kind", "reply"}, {"usage", counts}}, text);
    } catch (const PromptTooLong& error) {
      return frame(JsonObject{{"kind", "too long"}}, error.what());
    }
  }

  models::Endpoint endpoint_;
  std::shared_ptr<Pace> pace_;
  std::map<Pace::Ticket, Asked> asked_;
};

}  // namespace

Object open_model(const Call& call) {
  return [client = std::make_shared<Client>(call.head)](const Call& next) { return client->serve(next); };
}

std::string mcp_result(const Call& call) {
  const auto form = models::ResultForm::of(member(call.head, "contract"), member(call.head, "outputSchema"));
  return frame(models::mcp_value(parse_json(call.body), form));
}

}  // namespace coatcheck::js
