#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <variant>

#include "models/endpoint.hpp"

namespace coatcheck::models {

struct Response {
  long status = 0;
  std::chrono::milliseconds retry_after{0};  ///< Zero if the server names no time.
  std::string should_retry;                  ///< X-Should-Retry, by which servers overrule the status.
  std::string_view body;
};

struct SendAgain {
  std::chrono::milliseconds wait{0};
  bool slows_all = false;  ///< Whether the wait is for every request to the server.
};

/// One prompt on its way to a reply. The host posts `body()` to the endpoint and hands the response to
/// `take`, until that returns the reply or throws.
class Question {
 public:
  /// Both must outlive it.
  Question(Endpoint& endpoint, const Prompt& prompt);

  /// Throws `Error` for a prompt that the API can't carry.
  [[nodiscard]] std::string body() const;
  /// Throws `PromptTooLong`, or `Error` with one line that names the cause.
  [[nodiscard]] std::variant<ModelReply, SendAgain> take(const Response& response);

 private:
  /// What a server said in place of a reply.
  struct Refusal {
    explicit Refusal(std::string_view body);
    [[nodiscard]] bool says(std::initializer_list<const char*> signs) const;

    std::string message;
    std::string words;  ///< The message and the error's codes, in lower case.
  };

  ModelReply read(const Json& response);
  SendAgain answer_refusal(const Response& response);
  bool reword(long status, const Refusal& refusal);
  SendAgain retry(const Response& response, const Refusal& refusal, const std::string& quote);
  [[nodiscard]] std::size_t reply_limit() const;
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_as_cut_off() const;
  [[noreturn]] void fail_as_too_long(const std::string& sign) const;

  Endpoint& endpoint_;
  const Prompt& prompt_;
  Dialect dialect_;
  Dialect general_;  ///< What the refusals so far say about the server, whatever the schema.
  int retries_ = 0;
};

}  // namespace coatcheck::models
