#pragma once

// Models behind an HTTP API. docs/configuration.md says how they retry and what they adapt to.

#include "coatcheck/model.hpp"
#include "coatcheck/model_settings.hpp"

namespace coatcheck {

// Both throw `Error` for a bad setting, and connect only when the model is asked. The model may be
// copied, and asked from several threads. It throws `PromptTooLong`, or `Error` with one line that names the
// cause.

/// A server with OpenAI's Chat Completions API.
[[nodiscard]] Model openai_model(ModelServer server);

/// A server with Anthropic's Messages API.
[[nodiscard]] Model anthropic_model(ModelServer server);

}  // namespace coatcheck
