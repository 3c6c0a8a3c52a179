#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <stop_token>
#include <string>
#include <utility>

#include "coatcheck/prompt.hpp"

namespace coatcheck {

/// What one reply cost, as far as the server says.
struct TokenUsage {
  std::size_t input_tokens = 0;  ///< The whole prompt, `cached_tokens` included.
  std::size_t output_tokens = 0;
  std::size_t cached_tokens = 0;  ///< The part of the prompt that was read from the server's cache.
};

struct ModelReply {
  ModelReply() = default;
  ModelReply(std::string text, TokenUsage usage = {}) : text(std::move(text)), usage(usage) {}
  ModelReply(const char* text) : text(text) {}

  std::string text;
  TokenUsage usage;
};

/// The prompt does not fit the model, so that sending it again can't help.
class PromptTooLong : public Error {
 public:
  using Error::Error;
};

/// A function from a prompt to its reply, or to the reply's text. It throws `PromptTooLong` for a prompt
/// that does not fit; any other exception ends the turn as `MODEL_FAILED`. It should return soon after a
/// stop is requested; what it returns then is dropped.
class Model {
 public:
  using Function = std::function<ModelReply(const Prompt&, std::stop_token)>;

  Model() = default;
  template <typename Callable>
    requires(!std::same_as<Callable, Model> && std::constructible_from<Function, Callable>)
  Model(Callable function, std::size_t concurrency = 1)
      : concurrency(concurrency), function_(std::move(function)) {}

  ModelReply operator()(const Prompt& prompt, std::stop_token stop) const {
    return function_(prompt, std::move(stop));
  }
  explicit operator bool() const { return static_cast<bool>(function_); }

  /// How many questions may be open at once, each on a thread of its own.
  std::size_t concurrency = 1;

 private:
  Function function_;
};

}  // namespace coatcheck
