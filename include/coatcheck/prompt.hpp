#pragma once

#include <string>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck {

struct Message {
  std::string role;  ///< "user" or "assistant". They alternate, and the user is first and last.
  std::string text;
};

/// One question to a model. Models are never offered tools.
struct Prompt {
  std::string system;
  std::vector<Message> messages;
  /// The JSON Schema of the whole reply, or null. Only a hint: the core checks the reply itself.
  Json schema;
};

}  // namespace coatcheck
