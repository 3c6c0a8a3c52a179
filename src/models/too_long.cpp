#include "models/too_long.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "url/text.hpp"

namespace coatcheck::models {
namespace {

constexpr std::array signs_of_overflow{
    "context length",           // OpenAI, vLLM, Mistral, LM Studio, Ollama, OpenRouter, Together
    "context_length_exceeded",  // OpenAI, Azure, Groq, Cerebras
    "context window",           // OpenAI, MiniMax
    "context_window_exceeded",  // z.ai
    "contextwindowexceeded",    // LiteLLM
    "context size",             // llama.cpp
    "context limit",            // Anthropic
    "prompt is too long",       // Anthropic
    "prompt too long",
    "input is too long",  // Bedrock
    "input too long",
    "input token count",                  // Gemini
    "maximum prompt length",              // xAI
    "prompt token count",                 // GitHub Copilot
    "maximum model length",               // vLLM
    "input length",                       // Qwen
    "model token limit",                  // Kimi
    "too many tokens",                    // Cohere
    "reduce the length of the messages",  // Groq
    "`inputs` tokens",                    // Text Generation Inference
    "`inputs` must have less than",
    "string_above_max_length",  // OpenAI
    "request_too_large",        // Anthropic
};

// What stands after the size of the prompt, and before the size of the context, where both are given.
constexpr std::array after_prompt_size{" in the messages", " in your prompt",        " of text input",
                                       " input tokens",    " tokens from the input", " `inputs` tokens"};
constexpr std::array before_context_size{"context length is ", "context length of ", "must be <= "};

std::optional<std::size_t> number_at(std::string_view words, std::size_t start) {
  std::size_t number = 0;
  const auto fault = std::from_chars(words.data() + start, words.data() + words.size(), number).ec;
  return fault == std::errc() ? std::optional(number) : std::nullopt;
}

std::optional<std::size_t> prompt_size_in(std::string_view words) {
  for (const std::string_view sign : after_prompt_size) {
    for (std::size_t end = 0; (end = words.find(sign, end)) != words.npos; end += sign.size()) {
      std::size_t start = end;
      while (start > 0 && text::is_digit(words[start - 1])) --start;
      if (start < end && (start == 0 || words[start - 1] != ',')) return number_at(words, start);
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> context_size_in(std::string_view words) {
  for (const std::string_view sign : before_context_size) {
    if (const std::size_t at = words.find(sign); at != words.npos) return number_at(words, at + sign.size());
  }
  return std::nullopt;
}

/// Tokenizers split text into words, groups of up to three digits and runs of punctuation before they
/// merge anything, so this count of those is too low for any of them.
std::size_t fewest_tokens(std::string_view prose) {
  const auto is_letter = [](char c) { return text::is_letter(c) || !text::is_ascii(c); };
  const auto is_mark = [&](char c) { return !is_letter(c) && !text::is_digit(c) && !text::is_blank(c); };
  std::size_t tokens = 0;
  for (std::size_t at = 0; at < prose.size();) {
    const auto skip = [&](auto is_in_run) {
      const std::size_t start = at;
      while (at < prose.size() && is_in_run(prose[at])) ++at;
      return at - start;
    };
    skip(text::is_blank);
    const std::size_t marks = skip(is_mark);
    const std::size_t letters = skip(is_letter);
    if (marks > (letters > 0 ? 1 : 0)) ++tokens;  // One mark may join the word after it.
    if (letters > 0) tokens += 1 + letters / (text::is_ascii(prose[at - 1]) ? 24 : 14);
    tokens += (skip(text::is_digit) + 2) / 3;
  }
  return tokens;
}

/// A server that cuts keeps a whole context or half of one, and a few tokens for its template.
bool looks_like_a_context(std::size_t tokens) {
  return tokens >= 510 && ((tokens + 2) % 512 <= 8 || (tokens % 500 >= 2 && tokens % 500 <= 4));
}

}  // namespace

Overflow overflow_in(long status, std::string_view words) {
  const auto says = [&](std::string_view sign) { return words.find(sign) != words.npos; };
  if (status == 413) return Overflow::prompt;
  // One request that is above a whole minute's allowance. Other 429s speak of tokens too, and pass.
  if (status == 429) return says("request too large") ? Overflow::prompt : Overflow::none;
  if (std::ranges::none_of(signs_of_overflow, says)) return Overflow::none;
  const std::optional<std::size_t> prompt = prompt_size_in(words);
  const std::optional<std::size_t> context = context_size_in(words);
  return prompt && context && *prompt < *context ? Overflow::reply_limit : Overflow::prompt;
}

bool was_cut(const Prompt& prompt, std::size_t input_tokens) {
  // Some gateways only estimate, so a count that is no context's size must be wrong by far.
  const bool is_round = looks_like_a_context(input_tokens);
  if (!is_round && input_tokens < 1000) return false;
  std::size_t bytes = prompt.system.size();
  std::size_t fewest = fewest_tokens(prompt.system);
  for (const Message& message : prompt.messages) {
    bytes += message.text.size();
    fewest += fewest_tokens(message.text);
  }
  return is_round ? fewest > input_tokens + input_tokens / 20
                  : fewest / 2 > input_tokens && bytes / 10 > input_tokens;
}

}  // namespace coatcheck::models
