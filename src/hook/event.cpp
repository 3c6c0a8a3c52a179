#include "hook/event.hpp"

#include <algorithm>
#include <array>

#include "guard/fields.hpp"
#include "url/text.hpp"

namespace coatcheck::hook {
namespace {

using guard::member;
using guard::text_of;
using Type = Event::Type;

/// The tags of the messages that clients send in the user's role, with nothing of the user's around them.
constexpr auto relay_tags = std::to_array<std::string_view>(
    {"<task-notification", "<teammate-message", "<agent-message", "<cross-session-message", "<channel source",
     "<subagent_notification", "<hook_prompt"});
/// Gemini CLI puts the files that a prompt names after this line.
constexpr std::string_view files_mark = "--- Content from referenced files ---";

std::string required_text(const Json& event, std::string_view key) {
  if (!member(event, key).is_string()) throw Error("the event has no `" + std::string(key) + "`");
  return std::string(text_of(event, key));
}

void read_call(const Json& json, Event& event) {
  event.id = text_of(json, "tool_use_id");
  event.tool = required_text(json, "tool_name");
  event.arguments = member(json, "tool_input");
  event.folder = text_of(json, "cwd");
}

void read_result(const Client& client, const Json& json, Event& event) {
  const Json& response = member(json, "tool_response");
  event.failed = !member(json, "error").is_null() || !member(response, "error").is_null() ||
                 member(response, "isError") == true;
  event.output = response.is_null() ? member(json, "error") : response;
  // The rest is for the screen, and the model never sees it.
  if (client.id == ClientId::gemini) event.output = member(response, "llmContent");
}

bool names_file(std::string_view prompt) {
  for (std::size_t at = prompt.find('@'); at != prompt.npos; at = prompt.find('@', at + 1)) {
    if (at == 0 || !text::is_alphanumeric(prompt[at - 1])) return true;
  }
  return false;
}

}  // namespace

Event read_event(const Client& client, std::string_view text) {
  Json json;
  try {
    json = parse_json(text);
  } catch (const Error& error) {
    throw Error("the event can't be read: " + std::string(error.what()));
  }
  const std::string name = required_text(json, "hook_event_name");
  Event event{.conversation = required_text(json, "session_id")};
  if (event.conversation.empty()) throw Error("the event's `session_id` is empty");

  if (name == "SessionStart") {
    if (!text::is_listed(text_of(json, "source"), "startup clear")) event.type = Type::unseen;
  } else if (text::is_listed(name, "UserPromptSubmit BeforeAgent")) {
    event.type = Type::prompt;
    event.text = required_text(json, "prompt");
    event.attached = text_of(json, "attached");
    const std::string_view source = text_of(json, "source");
    event.is_relayed =
        !text_of(json, "agent_id").empty() || (!source.empty() && !text::is_listed(source, "user sdk"));
  } else if (text::is_listed(name, "PreToolUse BeforeTool")) {
    event.type = Type::call;
    read_call(json, event);
  } else if (text::is_listed(name, "PostToolUse PostToolUseFailure AfterTool")) {
    event.type = Type::result;
    read_call(json, event);
    read_result(client, json, event);
  } else {
    // To pass it over would let a call through if a client renamed its event.
    throw Error("the hook does not know the event `" + name + "`");
  }
  return event;
}

PromptParts parts_of(std::string_view prompt) {
  PromptParts parts;
  if (const std::size_t files = prompt.find(files_mark); files != prompt.npos) {
    parts.attached = prompt.substr(files);
    prompt = prompt.substr(0, files);
  }
  if (std::ranges::any_of(relay_tags, [&](std::string_view tag) { return prompt.find(tag) != prompt.npos; }))
    return {.attached = parts.attached, .relayed = prompt};

  // Context, such as the selection in an editor, comes first and in tags. It may hold any tag itself.
  const std::size_t start = prompt.find_first_not_of(" \t\r\n");
  const std::size_t last_tag = prompt.rfind("</");
  if (start != prompt.npos && prompt[start] == '<' && last_tag != prompt.npos) {
    const std::size_t end = std::min(prompt.find('>', last_tag), prompt.size() - 1) + 1;
    parts.relayed = prompt.substr(0, end);
    prompt.remove_prefix(end);
  }
  if (!std::ranges::all_of(prompt, text::is_blank)) parts.typed = prompt;
  parts.brings_more = prompt.starts_with('/') || names_file(prompt);
  return parts;
}

}  // namespace coatcheck::hook
