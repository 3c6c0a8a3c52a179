#include "guard/transcript.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "guard/fields.hpp"
#include "url/syntax.hpp"
#include "url/text.hpp"

namespace coatcheck::guard {
namespace {

using Type = Item::Type;

const Json& first_of(const Json& value, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const Json& found = member(value, key); !found.is_null()) return found;
  }
  return member(value, *keys.begin());
}

std::string id_in(const Json& id) {
  return id.is_string() ? std::string(id.get_string()) : id.is_null() ? "" : to_text(id);
}

bool is_text_block(const Json& block) {
  return block.is_string() || (text::is_listed(text_of(block, "type"), "text input_text output_text") &&
                               member(block, "text").is_string());
}

const Json* text_in(const Json& block) { return block.is_string() ? &block : &member(block, "text"); }

/// Chat templates without a tool role hand results back as user messages that start like this.
bool wraps_result(std::string_view text) {
  text = url::trim_start(text);
  return text.starts_with("<tool_response") || text.starts_with("<tool_result") ||
         text.starts_with("<function_results") || text.starts_with("Observation:");
}

/// A tool in a namespace, or on a hosted MCP server, is not the app's tool of the same name.
std::string name_in(const Json& call) {
  const std::string name(text_of(call, "name"));
  const Json& space = first_of(call, {"namespace", "server_label"});
  return name.empty() || space.is_null() || space == "" ? name : id_in(space) + "." + name;
}

/// Whether the model's provider runs this Responses item, though it has a call id.
bool is_hosted(const Json& item) {
  const std::string_view type = text_of(item, "type");
  return text::is_listed(type, "program program_output") ||
         (type.starts_with("tool_search_") && text_of(item, "execution") != "client");
}

class Reader {
 public:
  std::vector<Item> items;

  /// Throws `Error`.
  void message(const Json& message) {
    if (!message.is_object()) throw Error("is not an object");
    const std::string_view role = text_of(message, "role");
    const Json& content = member(message, "content");
    if (role == "system" || role == "developer") {
      add(Type::system, content);
    } else if (role == "user") {
      user(blocks(content));
    } else if (role == "assistant") {
      assistant(message);
    } else if (role == "tool" || role == "function") {
      result(first_of(message, {"tool_call_id", "name"}), content, message);
    } else if (role.empty() && !text_of(message, "type").empty()) {
      responses_item(message);
    } else {
      throw Error(role.empty() ? "has no role" : "has an unknown role");
    }
  }

  void add(Type type, const Json& content) { items.push_back({.type = type, .content = &content}); }

 private:
  static std::span<const Json> blocks(const Json& content) {
    if (content.is_string()) return {&content, 1};
    if (content.is_array()) return {content.get_array().data(), content.get_array().size()};
    if (!content.is_null()) throw Error("has content that is neither text nor a list");
    return {};
  }

  void user(std::span<const Json> blocks) {
    const auto is_result = [](const Json& block) { return text_of(block, "type") == "tool_result"; };
    // Frameworks put text of their own, and more of a tool's output, beside a result.
    const bool has_result = std::ranges::any_of(blocks, is_result);
    std::string words;
    for (const Json& block : blocks) {
      if (is_result(block)) {
        result(member(block, "tool_use_id"), member(block, "content"), block);
      } else if (!is_text_block(block)) {
        const bool attached = text::is_listed(text_of(block, "type"),
                                              "document search_result image image_url "
                                              "input_image file input_file");
        add(attached ? Type::document : Type::unknown, block);
      } else if (has_result || wraps_result(text_in(block)->get_string())) {
        add(Type::document, *text_in(block));
      } else {
        words.append(words.empty() ? "" : "\n").append(text_in(block)->get_string());
      }
    }
    if (!words.empty()) items.push_back({.type = Type::user, .text = std::move(words)});
  }

  void assistant(const Json& message) {
    citations(message);
    for (const Json& block : blocks(member(message, "content"))) assistant_block(block);
    const Json& calls = member(message, "tool_calls");
    if (!calls.is_null() && !calls.is_array()) throw Error("has `tool_calls` that are not a list");
    for (const Json& entry : blocks(calls)) {
      if (const Json& custom = member(entry, "custom"); custom.is_object()) {
        call(member(entry, "id"), name_in(custom), member(custom, "input"));
      } else {
        function_call(member(entry, "id"), member(entry, "function"));
      }
    }
    if (const Json& old = member(message, "function_call"); !old.is_null())
      function_call(member(old, "name"), old);
  }

  void assistant_block(const Json& block) {
    const std::string_view type = text_of(block, "type");
    if (is_text_block(block)) {
      citations(block);
      add(Type::model, *text_in(block));
    } else if (type == "tool_use") {
      call(member(block, "id"), name_in(block), member(block, "input"));
      if (!member(block, "input").is_object()) items.back().fault = "the arguments are not an object";
    } else if (type == "server_tool_use" || type == "mcp_tool_use") {
      add(Type::model, member(block, "input"));
    } else if (text::is_listed(type, "web_search_tool_result web_fetch_tool_result mcp_tool_result")) {
      add(Type::document, member(block, "content"));
    } else if (type.ends_with("_result") ||
               text::is_listed(type, "compaction container_upload mcp_tool_listing")) {
      add(Type::unknown, block);
    } else if (!text::is_listed(type, "thinking redacted_thinking reasoning refusal fallback")) {
      throw Error("has a block of an unknown type, which may be a call");
    }
  }

  /// The pages that a hosted search gave the model.
  void citations(const Json& holder) {
    for (const char* key : {"annotations", "citations"}) {
      const Json& list = member(holder, key);
      if (list.is_array() ? !list.get_array().empty() : !list.is_null()) add(Type::document, list);
    }
  }

  void responses_item(const Json& item) {
    const std::string_view type = text_of(item, "type");
    const Json& id = first_of(item, {"call_id", "id"});
    if (type == "function_call" || type == "mcp_approval_request") {
      function_call(id, item);
    } else if (type == "custom_tool_call") {
      call(id, name_in(item), member(item, "input"));
    } else if (type == "mcp_approval_response") {
      result(member(item, "approval_request_id"), member(item, "reason"), item);
    } else if (is_hosted(item)) {
      add(Type::model, first_of(item, {"code", "arguments"}));
      add(Type::unknown, item);
    } else if (text::is_listed(type, "shell_call local_shell_call computer_call apply_patch_call")) {
      call(id, type.substr(0, type.rfind('_')), first_of(item, {"action", "actions", "operation"}));
    } else if (type.ends_with("_output")) {
      result(id, member(item, "output"), item);
    } else if (text::is_listed(type, "web_search_call file_search_call mcp_call")) {
      const Json& action = member(item, "action");
      add(Type::model, first_of(item, {"arguments", "queries"}));
      add(Type::model, first_of(action, {"url", "queries", "query"}));
      add(Type::document, first_of(item, {"output", "results"}));
      add(Type::document, member(action, "sources"));
      if (const Json& asked = member(item, "approval_request_id"); !asked.is_null())
        result(asked, member(item, "error"), item);
    } else if (!member(item, "call_id").is_null()) {
      call(id, type.substr(0, type.rfind("_call")), item);
      if (type != "tool_search_call") items.back().fault = "the guard does not know this kind of call";
    } else if (type != "reasoning") {
      add(Type::unknown, item);
    }
  }

  void call(const Json& id, std::string_view tool, Json arguments) {
    items.push_back(
        {.type = Type::call, .id = id_in(id), .tool = std::string(tool), .arguments = std::move(arguments)});
    if (items.back().arguments.is_null()) items.back().fault = "the call has no arguments";
    if (tool.empty()) items.back().fault = "the call names no tool";
  }

  /// OpenAI gives the arguments as JSON text, which is empty for a tool that takes none.
  void function_call(const Json& id, const Json& function) {
    const Json& given = member(function, "arguments");
    call(id, name_in(function), given);
    Item& item = items.back();
    try {
      if (const auto* json = given.if_string()) {
        Json parsed = parse_json(json->empty() ? "{}" : std::string_view(*json));
        if (repeats_key(*json, parsed)) throw Error("a key occurs twice in one object");
        item.arguments = std::move(parsed);
      }
      if (item.fault.empty() && !item.arguments.is_object()) item.fault = "the arguments are not an object";
    } catch (const Error& error) {
      item.fault = std::string("the arguments can't be read: ") + error.what();
    }
  }

  void result(const Json& id, const Json& content, const Json& holder) {
    const bool failed =
        member(holder, "is_error") == true || text::is_listed(text_of(holder, "status"), "error failed");
    items.push_back({.type = Type::result, .content = &content, .id = id_in(id), .failed = failed});
  }
};

}  // namespace

Transcript read_transcript(const Json& system, const JsonArray& messages) {
  Reader reader;
  std::string fault;
  if (!system.is_null()) reader.add(Type::system, system);
  for (std::size_t index = 0; index < messages.size(); ++index) {
    try {
      reader.message(messages[index]);
    } catch (const Error& error) {
      if (fault.empty()) fault = "message " + std::to_string(index + 1) + " " + error.what();
    }
  }
  return {std::move(reader.items), std::move(fault)};
}

}  // namespace coatcheck::guard
