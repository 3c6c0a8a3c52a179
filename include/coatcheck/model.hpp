#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <stop_token>
#include <utility>

#include "coatcheck/prompt.hpp"

namespace coatcheck {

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
