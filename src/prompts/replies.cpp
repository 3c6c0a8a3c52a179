#include "prompts/replies.hpp"

#include <algorithm>
#include <array>

#include "prompts/unquote.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

constexpr auto npos = std::string_view::npos;

struct Thought {
  std::string_view opens;  ///< Empty if the model marks only where its reply begins.
  std::string_view closes;
};

/// In lower case.
constexpr auto thoughts = std::to_array<Thought>({
    {"<think>", "</think>"},
    {"<thinking>", "</thinking>"},
    {"<thought>", "</thought>"},
    {"<reasoning>", "</reasoning>"},
    {"<scratchpad>", "</scratchpad>"},
    {"[think]", "[/think]"},                                  // Magistral
    {"<seed:think>", "</seed:think>"},                        // Seed-OSS
    {"<mm:think>", "</mm:think>"},                            // MiniMax
    {"◁think▷", "◁/think▷"},                                  // Kimi
    {"<|begin_of_thought|>", "<|end_of_thought|>"},           // OpenThinker
    {"<|start_thinking|>", "<|end_thinking|>"},               // Command
    {"<|inner_prefix|>", "<|inner_suffix|>"},                 // Apertus
    {"<|channel>thought", "<channel|>"},                      // Gemma
    {"<|channel|>analysis", "<|channel|>final"},              // gpt-oss
    {"", "assistantfinal"},                                   // The same, less its special tokens
    {"", "[begin final response]"},                           // Apriel
    {"here is my thought process:", "here is my response:"},  // Granite
});

/// Calls `take(rest)` at each place outside a thought. It moves `rest` past what it takes, so that a tag
/// quoted in there means nothing, or returns false. What it found is dropped if that turns out to be a
/// thought.
template <class Found, class Take>
std::vector<Found> outside_thoughts(std::string_view reply, const Take& take) {
  std::string small(reply);
  for (char& c : small) c = text::is_letter(c) ? static_cast<char>(c | 0x20) : c;
  std::vector<Found> found;
  for (std::string_view rest = reply; !rest.empty();) {
    if (take(rest, found)) continue;
    const std::string_view here = std::string_view(small).substr(reply.size() - rest.size());
    const auto thought = std::ranges::find_if(thoughts, [&](const Thought& kind) {
      return here.starts_with(kind.closes) || (!kind.opens.empty() && here.starts_with(kind.opens));
    });
    if (thought == thoughts.end()) {
      rest.remove_prefix(1);
      continue;
    }
    const std::size_t end = here.find(thought->closes);
    // Some servers put the opening tag in the prompt: then all so far was a thought.
    if (end == 0) found.clear();
    rest = end == npos ? "" : rest.substr(end + thought->closes.size());
  }
  return found;
}

struct Block {
  std::string language;
  std::string_view code;
};

/// Takes the fenced block at the start of `rest`. One that never closes is dropped.
bool take_block(std::string_view& rest, std::vector<Block>& blocks) {
  if (!rest.starts_with("```") && !rest.starts_with("~~~")) return false;
  const std::string_view fence = rest.substr(0, rest.find_first_not_of(rest.front()));
  const std::size_t line_end = std::min(rest.find('\n'), rest.size());
  const std::string_view info = url::trim_start(rest.substr(fence.size(), line_end - fence.size()));
  const std::string_view body = rest.substr(std::min(line_end + 1, rest.size()));
  rest = body;
  if (info.find(fence.front()) != npos) return true;
  // The closing fence has a line of its own, or ends the reply.
  for (std::size_t at = body.find(fence); at != npos; at = body.find(fence, at + fence.size())) {
    const std::string_view before = url::trim_end(body.substr(0, at), " \t");
    rest = url::trim_start(body.substr(at), fence);
    if (before.empty() || before.ends_with('\n') || url::trim_start(rest).empty()) {
      blocks.push_back({text::lower(info.substr(0, info.find_first_of(" \t\r{:"))), url::trim_end(before)});
      return true;
    }
    at = body.size() - rest.size() - fence.size();
  }
  rest = "";
  return true;
}

/// Takes the JSON object at the start of `rest`, or as much as can belong to it, so that no part of a broken
/// one passes for a reply.
bool take_object(std::string_view& rest, std::vector<Json>& objects) {
  if (!rest.starts_with('{') || !url::trim_start(rest.substr(1)).starts_with('"')) return false;
  std::size_t end = 1;
  bool quoted = false;
  for (int depth = 1; end < rest.size() && depth > 0; ++end) {
    const char c = rest[end];
    if (quoted ? c == '\n' : text::is_one_of(c, "<`") || rest.substr(end).starts_with("[/")) break;
    if (c == '"') quoted = !quoted;
    if (quoted && c == '\\') ++end;
    if (!quoted) depth += c == '{' ? 1 : c == '}' ? -1 : 0;
  }
  end = std::min(end, rest.size());
  const std::string_view text = rest.substr(0, end);
  rest.remove_prefix(end);
  // A broken reply counts too, as null: it may be the correction of an earlier one.
  if (text.find("\"found\"") == npos) return true;
  Json object = as_json(text).value_or(nullptr);
  if (object.is_null() || object.get_object().contains("found")) objects.push_back(std::move(object));
  return true;
}

std::optional<bool> says_found(const Json& object) {
  if (object.is_null()) return std::nullopt;
  const Json found = unquoted(object.at("found"), JsonObject{{"type", "boolean"}});
  return found.is_bool() ? std::optional(found.get_bool()) : std::nullopt;
}

}  // namespace

std::optional<std::string> plan_in(std::string_view reply) {
  std::vector<Block> blocks = outside_thoughts<Block>(reply, take_block);
  const auto rank = [](const Block& block) {
    if (text::is_listed(block.language, "js javascript mjs jsx node")) return 3;
    return text::is_listed(block.language, "ts typescript") ? 2 : block.language.empty() ? 1 : 0;
  };
  if (blocks.empty()) return std::nullopt;
  const Block& best = *std::ranges::max_element(blocks, {}, rank);
  // Of two different plans, neither is known to be the one that was meant.
  const auto is_rival = [&](const Block& block) {
    return rank(block) == rank(best) && block.code != best.code;
  };
  if (std::ranges::any_of(blocks, is_rival)) return std::nullopt;
  return std::string(best.code);
}

std::string plan_of_file(std::string_view text) {
  const std::size_t fence = std::min(text.find("```"), text.find("~~~"));
  if (fence == npos) return std::string(text);
  // In JavaScript, a fence can start a line only within a comment or a template.
  const std::string_view before = url::trim_end(text.substr(0, fence), " \t");
  const bool starts_line = before.empty() || before.ends_with('\n') || before == "\uFEFF";
  const std::size_t comment = before.rfind("/*");
  const bool is_quoted =
      (comment != npos && before.find("*/", comment) == npos) || std::ranges::count(before, '`') % 2 == 1;
  return starts_line && !is_quoted ? plan_in(text).value_or(std::string(text)) : std::string(text);
}

Reading reading_of(std::string_view reply, const Json& schema) {
  std::vector<Json> objects = outside_thoughts<Json>(reply, take_object);
  // An example of the form, or a draft, comes before the reply that is meant.
  if (objects.empty()) return {};
  const auto has_answer = [](const Json& object) {
    return says_found(object) == true && object.get_object().contains("answer");
  };
  if (!has_answer(objects.back())) {
    return {.nothing_found =
                says_found(objects.back()) == false && std::ranges::none_of(objects, has_answer)};
  }
  Reading reading;
  reading.candidates.push_back(std::move(objects.back().at("answer")));
  if (Json meant = unquoted(reading.candidates.front(), schema); meant != reading.candidates.front()) {
    reading.candidates.push_back(std::move(meant));
  }
  return reading;
}

}  // namespace coatcheck
