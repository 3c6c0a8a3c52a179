#include "conversation/replies.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "url/text.hpp"

namespace coatcheck {
namespace {

constexpr auto npos = std::string_view::npos;

struct Block {
  std::string language;
  std::string_view code;
};

struct Said {
  std::string_view text;  ///< What follows the last thought.
  std::vector<Block> blocks;
};

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first == npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

/// Reads the fenced block at the start of `rest`, and moves past it. One that never closes is dropped.
std::optional<Block> take_block(std::string_view& rest) {
  const std::string_view fence = rest.substr(0, rest.find_first_not_of('`'));
  const std::size_t line_end = std::min(rest.find('\n'), rest.size());
  const std::string_view language = rest.substr(fence.size(), line_end - fence.size());
  const std::string_view body = rest.substr(std::min(line_end + 1, rest.size()));
  rest = body;
  if (language.find('`') != npos) return std::nullopt;
  // The closing fence has a line of its own, or ends the reply.
  for (std::size_t at = body.find(fence); at != npos; at = body.find(fence, at + fence.size())) {
    const std::size_t before = at == 0 ? npos : body.find_last_not_of(" \t", at - 1);
    rest = body.substr(at + fence.size());
    if (before != npos && body[before] != '\n' && rest.find_first_not_of(" \t\r\n") != npos) continue;
    return Block{text::lower(trimmed(language)), body.substr(0, at)};
  }
  rest = "";
  return std::nullopt;
}

Said without_thoughts(std::string_view reply) {
  constexpr std::array tags{"think>", "thinking>", "thought>", "reasoning>"};
  Said said{reply};
  for (std::string_view rest = reply; !rest.empty();) {
    if (rest.starts_with("```")) {
      if (std::optional<Block> block = take_block(rest)) said.blocks.push_back(std::move(*block));
      continue;
    }
    const bool closes = rest.starts_with("</");
    const auto tag = std::ranges::find_if(tags, [&](const char* name) {
      return rest.front() == '<' && rest.substr(closes ? 2 : 1).starts_with(name);
    });
    if (tag == tags.end()) {
      rest.remove_prefix(1);
      continue;
    }
    // Some servers put the opening tag in the prompt: then all so far was a thought.
    if (closes) said.blocks.clear();
    const std::string end = std::string("</") + *tag;
    const std::size_t at = rest.find(end);
    rest = at == npos ? "" : rest.substr(at + end.size());
    said.text = rest;
  }
  return said;
}

std::optional<Json> parse_object(std::string_view text) {
  try {
    Json json = parse_json(text);
    if (json.is_object()) return json;
  } catch (const Error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> plan_in(std::string_view reply) {
  std::vector<Block> blocks = without_thoughts(reply).blocks;
  if (blocks.size() > 1) {
    std::erase_if(
        blocks, [](const Block& block) { return block.language != "js" && block.language != "javascript"; });
  }
  if (blocks.size() != 1) return std::nullopt;
  const std::string_view code = blocks.front().code;
  return std::string(code.substr(0, code.find_last_not_of(" \t\r\n") + 1));
}

std::optional<Json> answer_in(std::string_view reply) {
  // An answer may quote a tag or a fence, so first the reply as it is, then without one leading thought.
  std::optional<Json> object = parse_object(reply);
  if (const std::size_t end = reply.find("</think>"); !object && end != npos)
    object = parse_object(reply.substr(end + 8));
  if (!object) {
    const Said said = without_thoughts(reply);
    const std::string_view text = said.blocks.size() == 1 ? said.blocks.front().code : said.text;
    const std::size_t first = text.find('{');
    if (first != npos) object = parse_object(text.substr(first, text.rfind('}') - first + 1));
  }
  if (!object || object->get_object()["found"] != true || !object->get_object().contains("answer"))
    return std::nullopt;
  return std::move(object->at("answer"));
}

}  // namespace coatcheck
