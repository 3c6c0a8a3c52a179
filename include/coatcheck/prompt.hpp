#pragma once

#include <string>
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

}  // namespace coatcheck
