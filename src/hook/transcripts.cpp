#include "hook/transcripts.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "guard/fields.hpp"
#include "url/text.hpp"

namespace coatcheck::hook {
namespace {

using guard::member;
using guard::text_of;
using Type = Event::Type;

const JsonArray& items_of(const Json& list) {
  static const JsonArray none;
  return list.is_array() ? list.get_array() : none;
}

/// A content that is a string, or else the texts of its parts.
std::string text_in(const Json& content) {
  if (content.is_string()) return std::string(content.get_string());
  std::string text;
  for (const Json& part : items_of(content)) {
    if (member(part, "text").is_string()) text.append(text.empty() ? "" : "\n").append(text_of(part, "text"));
  }
  return text;
}

/// A hook gets Codex's shell tools as `Bash`, and the text of a patch as a `command`.
std::pair<std::string, Json> codex_call(const Json& item) {
  std::string tool(text_of(item, "name"));
  if (text_of(item, "namespace").starts_with("mcp__")) {
    const std::string server(text_of(item, "namespace"));
    tool = server + (server.ends_with("__") ? "" : "__") + tool;
  }
  if (member(item, "input").is_string()) return {tool, JsonObject{{"command", item.at("input")}}};
  Json arguments = member(item, "action");
  try {
    if (arguments.is_null()) arguments = parse_json(text_of(item, "arguments"));
  } catch (const Error&) {
    arguments = member(item, "arguments");
  }
  if (!tool.empty() && !text::is_listed(tool, "exec_command shell shell_command container.exec"))
    return {tool, arguments};
  const Json& command = member(arguments, tool == "exec_command" ? "cmd" : "command");
  if (!command.is_array()) return {"Bash", JsonObject{{"command", command}}};
  const JsonArray& words = command.get_array();
  if (words.size() == 3 && (words[1] == "-lc" || words[1] == "-c"))
    return {"Bash", JsonObject{{"command", words[2]}}};
  if (words.size() == 2 && words[0] == "apply_patch")
    return {"apply_patch", JsonObject{{"command", words[1]}}};
  std::string line;
  for (const Json& word : words) line.append(to_text(word)) += ' ';
  return {"Bash", JsonObject{{"command", line}}};
}

/// Takes a file's records in order. The first that it knows says whose file it is.
class Reader {
 public:
  explicit Reader(const std::string& path) : path_(path) {}

  void take(const Json& record, std::size_t line) {
    line_ = line;
    if (transcript_.client == nullptr) transcript_.client = client_of(record);
    if (transcript_.client == nullptr) return;
    switch (transcript_.client->id) {
      case ClientId::claude_code:
        return take_claude_code(record);
      case ClientId::codex:
        return take_codex(record);
      case ClientId::gemini:
        return take_gemini(record);
      case ClientId::opencode:
        return take_opencode(record);
    }
  }

  Transcript finish() && {
    if (transcript_.client != nullptr) return std::move(transcript_);
    throw Error(path_ + " is not a transcript of Claude Code, Codex, Gemini CLI or OpenCode");
  }

 private:
  static const Client* client_of(const Json& record) {
    const auto has = [&](std::string_view key) { return !member(record, key).is_null(); };
    if (has("projectHash") || (has("sessionId") && has("messages"))) return &client_named("gemini");
    if (has("info") && has("messages")) return &client_named("opencode");
    if (has("payload") || has("record_type")) return &client_named("codex");
    if (has("type") && (has("sessionId") || has("message") || has("leafUuid") || has("messageId")))
      return &client_named("claude-code");
    return nullptr;
  }

  void take_claude_code(const Json& record) {
    note(record);
    if (transcript_.conversation.empty()) transcript_.conversation = text_of(record, "sessionId");
    const std::string_view type = text_of(record, "type");
    const Json& content = member(member(record, "message"), "content");
    if (const Json& attachment = member(record, "attachment"); member(attachment, "type") == "queued_command")
      add_prompt(text_in(member(attachment, "prompt")));
    if (type != "user" && type != "assistant") return;
    bool has_result = false;
    for (const Json& block : items_of(content)) {
      if (member(block, "type") == "tool_use")
        add_call(text_of(block, "id"), text_of(block, "name"), member(block, "input"));
      if (member(block, "type") != "tool_result") continue;
      add_result(text_of(block, "tool_use_id"), member(block, "content"), member(block, "is_error") == true);
      has_result = true;
    }
    if (type != "user" || has_result) return;
    if (member(record, "isMeta") == true || member(record, "isCompactSummary") == true) {
      add({.type = Type::unseen});
    } else {
      in_subagent_ = member(record, "isSidechain") == true;
      add_prompt(as_typed(text_in(content)));
    }
  }

  /// A slash command is kept in tags, though a hook gets it as it was typed.
  static std::string as_typed(const std::string& prompt) {
    if (!prompt.starts_with("<command-")) return prompt;
    const auto inside = [&](const std::string& tag) {
      const std::size_t start = prompt.find("<" + tag + ">");
      if (start == std::string::npos) return std::string();
      const std::string rest = prompt.substr(start + tag.size() + 2);
      return rest.substr(0, rest.find("</" + tag + ">"));
    };
    return inside("command-name") + " " + inside("command-args");
  }

  void take_codex(const Json& record) {
    note(record);
    // The oldest files have bare items.
    const Json& item = member(record, "payload").is_null() ? record : record.at("payload");
    note(item);
    const std::string_view type = text_of(item, "type");
    if (member(record, "type") == "session_meta" && transcript_.conversation.empty()) {
      transcript_.conversation = text_of(item, member(item, "session_id").is_null() ? "id" : "session_id");
      in_subagent_ = !member(member(item, "source"), "subagent").is_null();
    } else if (type == "message" && member(item, "role") == "user") {
      // Codex puts AGENTS.md and the like in the user's role, and gives a hook none of it.
      const std::string text = text_in(member(item, "content"));
      if (!text.starts_with("# AGENTS.md") && !text.starts_with("<environment_context>") &&
          !text.starts_with("<user_instructions>")) {
        add_prompt(text);
      }
    } else if (text::is_listed(type, "function_call custom_tool_call local_shell_call")) {
      const auto [tool, arguments] = codex_call(item);
      add_call(text_of(item, "call_id"), tool, arguments);
    } else if (text::is_listed(type, "function_call_output custom_tool_call_output")) {
      add_result(text_of(item, "call_id"), member(item, "output"), false);
    }
  }

  void take_gemini(const Json& record) {
    note(record);
    if (member(record, "sessionId").is_string()) {
      in_subagent_ = member(record, "kind") == "subagent";
      // A sub-agent's file is in a folder with the name of its parent.
      const std::string folder = path_.substr(0, path_.rfind('/'));
      transcript_.conversation =
          in_subagent_ ? folder.substr(folder.rfind('/') + 1) : text_of(record, "sessionId");
    }
    for (const Json* holder : {&record, &member(record, "$set")}) {
      for (const Json& message : items_of(member(*holder, "messages"))) take_gemini(message);
    }
    // A message is written again whenever it grows.
    if (member(record, "type") == "user" && is_first("prompt", record)) {
      const std::string text = text_in(member(record, "content"));
      if (!text.empty() && !text.starts_with("<session_context>")) add_prompt(text);
    }
    for (const Json& call : items_of(member(record, "toolCalls"))) {
      if (is_first("call", call)) add_call(text_of(call, "id"), text_of(call, "name"), member(call, "args"));
      if (!member(call, "result").is_null() && is_first("result", call))
        add_result(text_of(call, "id"), Json(to_text(call.at("result"))),
                   member(call, "status") != "success");
    }
  }

  void take_opencode(const Json& exported) {
    const Json& session = member(exported, "info");
    folder_ = text_of(session, "directory");
    in_subagent_ = !member(session, "parentID").is_null();
    for (const Json& message : items_of(member(exported, "messages"))) {
      std::string typed;
      std::string attached;
      for (const Json& part : items_of(member(message, "parts"))) {
        if (member(part, "type") == "text")
          (member(part, "synthetic") == true ? attached : typed).append(text_of(part, "text")) += '\n';
        if (member(part, "type") != "tool") continue;
        const Json& state = member(part, "state");
        const bool failed = member(state, "status") != "completed";
        add_call(text_of(part, "callID"), text_of(part, "tool"), member(state, "input"));
        add_result(text_of(part, "callID"), member(state, failed ? "error" : "output"), failed);
      }
      if (member(member(message, "info"), "role") == "user") add_prompt(typed, attached);
    }
  }

  void note(const Json& record) {
    if (member(record, "timestamp").is_string()) time_ = text_of(record, "timestamp");
    if (member(record, "cwd").is_string()) folder_ = text_of(record, "cwd");
  }

  bool is_first(std::string kind, const Json& record) {
    return text_of(record, "id").empty() || taken_.insert(kind.append(text_of(record, "id"))).second;
  }

  void add_prompt(std::string text, std::string attached = {}) {
    add({.type = Type::prompt,
         .text = std::move(text),
         .attached = std::move(attached),
         .is_relayed = in_subagent_});
  }

  void add_call(std::string_view id, std::string_view tool, const Json& arguments) {
    add({.type = Type::call,
         .id = std::string(id),
         .tool = std::string(tool),
         .arguments = arguments,
         .folder = folder_});
  }

  void add_result(std::string_view id, const Json& output, bool failed) {
    add({.type = Type::result, .id = std::string(id), .output = output, .failed = failed});
  }

  void add(Event event) { transcript_.events.push_back({std::move(event), time_, line_}); }

  const std::string& path_;
  Transcript transcript_;
  std::size_t line_ = 0;
  std::string time_;
  std::string folder_;
  bool in_subagent_ = false;
  std::set<std::string> taken_;
};

}  // namespace

Transcript read_transcript(std::string_view text, const std::string& path) {
  Reader reader(path);
  // A file that is one JSON value has nothing but its brace on the first line.
  const bool is_one_value = text.starts_with("{\n") || text.starts_with("{\r\n");
  for (std::size_t line = is_one_value ? 0 : 1; !text.empty(); ++line) {
    const std::size_t end = is_one_value ? text.size() : std::min(text.find('\n'), text.size());
    const std::string_view record = text.substr(0, end);
    const bool is_unfinished = end == text.size() && line > 1;
    text.remove_prefix(std::min(end + 1, text.size()));
    if (std::ranges::all_of(record, text::is_blank)) continue;
    Json json;
    try {
      json = parse_json(record);
    } catch (const Error& error) {
      // The client may be writing it just now.
      if (is_unfinished) break;
      throw Error(path + (is_one_value ? "" : ":" + std::to_string(line)) + ": " + error.what());
    }
    reader.take(json, line);
  }
  return std::move(reader).finish();
}

}  // namespace coatcheck::hook
