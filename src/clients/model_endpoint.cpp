#include "clients/model_endpoint.hpp"

#include <utility>

namespace coatcheck::clients {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t largest_reply = std::size_t{16} << 20;
constexpr int most_retries = 4;
constexpr auto first_wait = 500ms;

/// The rule of OpenAI's and Anthropic's own libraries, but for a 429 that says the money has run out.
bool may_pass(const HttpHead& head, const std::string& body) {
  if (head.should_retry == "true" || head.should_retry == "false") return head.should_retry == "true";
  if (head.status == 429) return body.find(R"("insufficient_quota")") == std::string::npos;
  return head.status == 408 || head.status == 409 || head.status / 100 == 5;
}

/// The message in an error's body, wherever this kind of server puts it.
std::string message_in(const std::string& body) {
  try {
    const Json reply = parse_json(body);
    const Json& error = member(reply, "error");
    for (const Json* message : {&member(error, "message"), &error, &member(reply, "message")}) {
      if (message->is_string()) return std::string(string_in(*message));
    }
    return to_text(reply);  // Undoes needless escapes, which would hide a key from `excerpt`.
  } catch (const Error&) {
    return body;
  }
}

}  // namespace

ModelEndpoint::ModelEndpoint(ModelServer server, std::string_view path, Headers headers)
    : server_(std::move(server)), headers_(std::move(headers)) {
  if (server_.model.empty()) throw Error("a model server needs the name of a model");
  if (!is_http_url(server_.base_url)) fail("base_url must be a URL that starts with http:// or https://");
  if (!is_header_value(server_.key)) fail("the key holds a line break or another character that no key has");
  url_ = below(server_.base_url, path);
  headers_["Accept"] = "application/json";
}

JsonObject ModelEndpoint::request_for(const Prompt& prompt) const {
  JsonArray messages;
  for (const Message& message : prompt.messages) {
    messages.push_back(JsonObject{{"role", message.role}, {"content", message.text}});
  }
  JsonObject request = server_.parameters;
  request["model"] = server_.model;
  request["messages"] = std::move(messages);
  return request;
}

Json ModelEndpoint::post(JsonObject request, const std::stop_token& stop, const Adapter& adapt) const {
  for (int retries = 0;;) {
    std::string reply;
    const HttpHead head = send(request, stop, reply);
    if (head.ok()) return read_success(reply);
    if (adapt && adapt(head.status, reply, request)) continue;

    const std::string message = reply.empty() ? "" : ": " + message_in(reply);
    if (!may_pass(head, reply)) fail(head.status_text() + advice_on(head.status) + message);
    if (head.retry_after > server_.max_wait) {
      fail(head.status_text() + ", and the server asks to wait " + in_seconds(head.retry_after) +
           " (Retry-After), which is too long: max_wait is " + in_seconds(server_.max_wait) + message);
    }
    if (retries == most_retries) {
      fail(head.status_text() + " after " + std::to_string(retries + 1) + " tries" + message);
    }
    const std::chrono::milliseconds backoff = std::min(first_wait * (1 << retries++), server_.max_wait);
    Patience{stop}.pause(head.retry_after > 0s ? head.retry_after : backoff);
  }
}

HttpHead ModelEndpoint::send(const JsonObject& request, const std::stop_token& stop,
                             std::string& reply) const {
  const auto read = [&](const HttpHead&, std::string_view piece) {
    if (reply.append(piece).size() > largest_reply) fail("the reply is larger than 16 MiB");
    return true;
  };
  try {
    return exchange({.url = url_, .headers = headers_, .body = to_text(request)},
                    Patience{stop}.at_most(server_.timeout), read);
  } catch (const TimedOut&) {
    fail("no reply in " + in_seconds(server_.timeout) + " (timeout)");
  } catch (const Broken& error) {
    fail(error.what());
  }
}

std::string ModelEndpoint::advice_on(long status) const {
  if (status == 401 && server_.key.empty()) return " (no key is configured)";
  if (status == 404 || status == 405) return " for " + path_of(url_) + " (check base_url, api and model)";
  return "";
}

Json ModelEndpoint::read_success(const std::string& reply) const {
  Json value;
  try {
    value = parse_json(reply);
  } catch (const Error&) {
    fail(reply.empty() ? "the reply is empty" : "the reply is not JSON: " + reply);
  }
  if (!member(value, "error").is_null()) fail(message_in(reply));
  return value;
}

std::string ModelEndpoint::text_of(const Json& content) const {
  std::string text(string_in(content));
  for (const Json& block : list_in(content)) {
    if (member(block, "type") == "text") text += string_in(member(block, "text"));
  }
  if (text.empty()) fail("the reply holds no text");
  return text;
}

void ModelEndpoint::fail(std::string_view cause) const {
  throw Error("model " + excerpt(server_.model) + ": " + excerpt(cause, {server_.key}));
}

void ModelEndpoint::fail_as_cut_off() const {
  fail("the reply was cut off at the token limit; raise max_tokens (now " +
       std::to_string(server_.max_tokens) + ") or the server's context size");
}

}  // namespace coatcheck::clients
