#include "models/question.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "models/pace.hpp"
#include "models/too_long.hpp"
#include "url/text.hpp"

namespace coatcheck::models {
namespace {

using namespace std::chrono_literals;
using Format = Dialect::Format;
using Limit = Dialect::Limit;

/// The setting that is likely to be wrong.
std::string advice_on(long status, const Endpoint& endpoint) {
  const ModelServer& server = endpoint.server();
  if (status == 401 && server.key.empty() && server.headers.empty()) return " (no key is configured)";
  if (status != 404 && status != 405) return "";
  const std::string url = endpoint.url().substr(0, endpoint.url().find_first_of("?#"));
  return " for " + url.substr(url.find('/', url.find("//") + 2)) + " (check base_url, api and model)";
}

/// Whether a refusal is about the schema that was sent, and not about the kind of format.
bool blames_the_schema(std::string words) {
  for (std::size_t at = 0; (at = words.find("json_schema", at)) != std::string::npos; ++at)
    words[at + 5] = '_';
  return std::ranges::any_of(
      std::array{"schema", "grammar", "keyword", "propert", "pattern", "$ref", "feature"},
      [&](const char* sign) { return words.find(sign) != std::string::npos; });
}

}  // namespace

Question::Refusal::Refusal(std::string_view body) : message(body) {
  if (const std::optional<Json> parsed = json_in(body)) {
    const Json& reply = list_in(*parsed).size() == 1 ? parsed->at(0) : *parsed;  // Gemini sends a list.
    const Json& error = member(reply, "error");
    message = to_text(reply);  // Undoes needless escapes, which would hide a key from `excerpt`.
    for (const Json* text : {&member(reply, "message"), &error, &member(error, "message")}) {
      if (text->is_string()) message = string_in(*text);
    }
    for (const char* key : {"code", "type", "param"}) {
      words.append(string_in(member(error.is_object() ? error : reply, key))).append("\n");
    }
    words.append(string_in(member(member(error, "metadata"), "raw"))).append("\n");  // OpenRouter
  }
  words = text::lower(words + message);
}

bool Question::Refusal::says(std::initializer_list<const char*> signs) const {
  return std::ranges::any_of(signs, [&](const char* sign) { return words.find(sign) != std::string::npos; });
}

Question::Question(Endpoint& endpoint, const Prompt& prompt)
    : endpoint_(endpoint), prompt_(prompt), dialect_(endpoint.dialect_for(prompt.schema)) {}

std::string Question::body() const {
  const ModelServer& server = endpoint_.server();
  JsonObject request = endpoint_.api().request(server, prompt_, dialect_);
  request["model"] = server.model;
  for (const auto& [key, value] : server.parameters) {
    if (key == "max_tokens" || !request.contains(key)) request[key] = value;
  }
  return to_text(Json(std::move(request)));
}

std::variant<ModelReply, SendAgain> Question::take(const Response& response) {
  if (response.status / 100 != 2) return answer_refusal(response);
  const std::optional<Json> value = json_in(response.body);
  if (response.body.empty()) fail("the reply is empty");
  if (!value) fail("the reply is not JSON: " + std::string(response.body));
  if (member(*value, "error").is_null()) return read(*value);
  const Refusal refusal(response.body);
  if (overflow_in(response.status, refusal.words) != Overflow::none) fail_as_too_long(refusal.message);
  fail(refusal.message);
}

ModelReply Question::read(const Json& response) {
  using enum Completion::Ending;
  endpoint_.learn(prompt_.schema, dialect_, general_);
  Completion completion;
  try {
    completion = endpoint_.api().completion(response);
  } catch (const Error& error) {
    fail(error.what());
  }
  const TokenUsage& usage = completion.reply.usage;
  if (was_cut(prompt_, usage.input_tokens)) {
    fail_as_too_long("the server cut it to " + std::to_string(usage.input_tokens) +
                     " tokens; raise its context size (OLLAMA_CONTEXT_LENGTH for Ollama)");
  }
  // A reply that ends short of its own limit, after a far longer prompt, has met the context's.
  const bool had_no_room =
      usage.input_tokens >= 1000 && usage.output_tokens < std::min(reply_limit(), usage.input_tokens / 8);
  if (completion.ending == context_full || (completion.ending == token_limit && had_no_room)) {
    fail_as_too_long("the reply was cut off at the end of the context");
  }
  if (completion.ending == token_limit) fail_as_cut_off();
  // The refusal's own words stay out: a reader's may come from the documents.
  if (completion.ending == refused) fail("the model refused to answer");
  if (completion.ending == early) fail("the server ended the reply early (" + completion.ending_name + ")");
  if (completion.reply.text.empty()) fail("the reply holds no text");
  return std::move(completion.reply);
}

SendAgain Question::answer_refusal(const Response& response) {
  const Refusal refusal(response.body);
  const std::string quote = response.body.empty() ? "" : ": " + refusal.message;
  // How OpenAI says that thinking used up the limit. It names max_tokens, which must stay.
  if (refusal.says({"output limit was reached"})) fail_as_cut_off();
  const Overflow overflow = overflow_in(response.status, refusal.words);
  if (overflow == Overflow::reply_limit && dialect_.limit != Limit::none) {
    general_.limit = dialect_.limit = Limit::none;
    return {};
  }
  if (overflow != Overflow::none) fail_as_too_long(status_text(response.status) + quote);
  return reword(response.status, refusal) ? SendAgain() : retry(response, refusal, quote);
}

/// Moves on from what a refusal blames. Returns false if no other wording could help.
bool Question::reword(long status, const Refusal& refusal) {
  const bool bad_request = status == 400 || status == 422;
  if (!bad_request && status != 500 && status != 501) return false;
  const bool has_format = dialect_.format != Format::none;
  if (has_format &&
      refusal.says({"response_format", "response format", "schema", "json_object", "grammar"})) {
    const bool is_first = dialect_.format == Format::json_schema;
    dialect_.format = is_first ? Format::json_object : Format::none;
    const bool is_general =
        !blames_the_schema(refusal.words) && (is_first || general_.format != Format::json_schema);
    if (is_general) general_.format = dialect_.format;
    return true;
  }
  if (dialect_.limit != Limit::none && refusal.says({"max_tokens", "max_completion_tokens"})) {
    general_.limit = dialect_.limit =
        dialect_.limit == Limit::max_tokens ? Limit::max_completion_tokens : Limit::none;
    return true;
  }
  if (dialect_.cache_marks && refusal.says({"cache_control", "caching", "system"})) {
    general_.cache_marks = dialect_.cache_marks = false;
    return true;
  }
  // A refusal that blames nothing gets one more try, with what every server takes.
  if (!bad_request || (!has_format && dialect_.limit == Limit::none)) return false;
  if (!has_format) general_.limit = Limit::none;
  dialect_.format = Format::none;
  dialect_.limit = Limit::none;
  return true;
}

SendAgain Question::retry(const Response& response, const Refusal& refusal, const std::string& quote) {
  // The rule of OpenAI's and Anthropic's own libraries, but for a 429 that says the money has run out.
  const long status = response.status;
  const bool passes = status == 429 ? !refusal.says({"insufficient_quota"})
                                    : status == 408 || status == 409 || status / 100 == 5;
  if (response.should_retry == "false" || (!passes && response.should_retry != "true")) {
    fail(status_text(status) + advice_on(status, endpoint_) + quote);
  }
  const std::chrono::milliseconds max_wait = endpoint_.server().max_wait;
  if (response.retry_after > max_wait) {
    fail(status_text(status) + ", and the server asks to wait " + in_seconds(response.retry_after) +
         " (Retry-After), which is too long: max_wait is " + in_seconds(max_wait) + quote);
  }
  if (retries_ == most_retries)
    fail(status_text(status) + " after " + std::to_string(retries_ + 1) + " tries" + quote);
  const std::chrono::milliseconds own_wait = std::min(backoff(retries_++), max_wait);
  return {response.retry_after > 0s ? response.retry_after : own_wait, status == 429};
}

/// The most tokens that the request allows the reply.
std::size_t Question::reply_limit() const {
  const ModelServer& server = endpoint_.server();
  for (const char* key : {"max_tokens", "max_completion_tokens"}) {
    if (const Json* given = server.parameters.if_contains(key)) return count_in(*given);
  }
  return dialect_.limit != Limit::none || endpoint_.api().needs_limit ? server.max_tokens : SIZE_MAX;
}

void Question::fail(std::string_view cause) const { throw Error(endpoint_.describe(cause)); }

void Question::fail_as_cut_off() const {
  const std::string now = reply_limit() == SIZE_MAX ? "" : " (now " + std::to_string(reply_limit()) + ")";
  fail("the reply was cut off at the token limit; raise max_tokens" + now + " or the server's context size");
}

void Question::fail_as_too_long(const std::string& sign) const {
  throw PromptTooLong(endpoint_.describe("the prompt does not fit: " + sign));
}

}  // namespace coatcheck::models
