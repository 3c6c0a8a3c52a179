#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// An image or a PDF, which a model gets as a file and not as text.
struct Attachment {
  std::string media_type;  ///< Such as "image/png" or "application/pdf".
  std::string data;        ///< In base64.
};

struct Message {
  std::string role;  ///< "user" or "assistant". They alternate, and the user is first and last.
  std::string text;
  std::vector<Attachment> attachments;
};

/// One question to a model. Models are never offered tools.
struct Prompt {
  std::string system;
  std::vector<Message> messages;
  /// The JSON Schema of the whole reply, or null. Only a hint: the core checks the reply itself.
  Json schema;
};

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

}  // namespace coatcheck
