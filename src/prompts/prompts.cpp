// The prompts of the models that see documents. What they write is labelled by all that they were shown.

#include "prompts/prompts.hpp"

#include <algorithm>
#include <array>

#include "prompts/instructions.hpp"

namespace coatcheck {
namespace {

/// Moves each image and PDF out of `json`, as MCP writes them, and leaves its number in its place.
void detach(Json& json, std::vector<Attachment>& attachments) {
  constexpr std::array media_types{"image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"};
  if (JsonArray* items = json.if_array()) {
    for (Json& item : *items) detach(item, attachments);
  }
  JsonObject* members = json.if_object();
  if (members == nullptr) return;
  const Json* type = members->if_contains("mimeType");
  const bool is_media = type != nullptr && std::ranges::count(media_types, *type) > 0;
  for (auto& member : *members) {
    Json& value = member.value();
    if (is_media && value.is_string() && (member.key() == "data" || member.key() == "blob")) {
      attachments.push_back({std::string(type->get_string()), std::string(value.get_string())});
      value = "(attachment " + std::to_string(attachments.size()) + ")";
    }
    detach(value, attachments);
  }
}

Message show(Json documents) {
  Message message{"user"};
  detach(documents, message.attachments);
  const auto add = [&](const Json& document) {
    message.text += "<document>\n" + display(document) + "\n</document>\n";
  };
  if (documents.is_array()) {
    for (const Json& document : documents.get_array()) add(document);
  } else {
    add(documents);
  }
  return message;
}

}  // namespace

Prompt reader_prompt(const Setup& setup, Json documents, std::string_view question, const Json& schema) {
  Message message = show(std::move(documents));
  std::string& text = message.text;
  text += "\nQuestion: " + std::string(question) + "\nANSWER must fit this JSON Schema: " + display(schema);
  text += "\nIf the documents do not give the answer, reply {\"found\": false}.";

  JsonObject properties{{"found", JsonObject{{"type", "boolean"}}}, {"answer", schema}};
  JsonObject reply{
      {"type", "object"}, {"properties", std::move(properties)}, {"required", JsonArray(1, "found")}};
  for (const char* keyword : {"$defs", "definitions"}) {  // References start at the root.
    if (schema.is_object() && schema.get_object().contains(keyword)) reply[keyword] = schema.at(keyword);
  }
  const std::string more = setup.reader_instructions.empty() ? "" : "\n\n" + setup.reader_instructions;
  return {reader_rules + more, {std::move(message)}, std::move(reply)};
}

std::string reader_retry(const std::optional<std::string>& complaint) {
  return (complaint ? "That ANSWER " + *complaint + "." : "That is not the form that was asked for.") +
         R"( Reply with one JSON object and nothing else: {"found": true, "answer": ANSWER}, or {"found": false}.)";
}

Prompt delegate_prompt(const Setup& setup, std::int64_t now_ms, const std::vector<const ToolSpec*>& tools,
                       Json documents, std::string_view task) {
  std::vector<ToolSpec> listed;
  listed.reserve(tools.size());
  for (const ToolSpec* tool : tools) listed.push_back(*tool);
  Message message = show(std::move(documents));
  message.text += "\n(" + time_and_zone(now_ms, setup.time_zone) + ")\nTask: " + std::string(task) +
                  "\n\nReply with one ```js code block.";
  return {delegate_rules + list_tools(listed, {}), {std::move(message)}};
}

std::string delegate_retry(const Advice& report, const std::string& detail) {
  constexpr std::size_t longest = 4000;
  return report.text() +
         (detail.empty() ? ""
                         : "\nThe error said: " + unpadded(std::string_view(detail).substr(0, longest))) +
         "\n\nWrite a plan for the rest. The top-level variables that were set so far still hold their "
         "values. Do not "
         "repeat a call that changed something and ran ok.";
}

}  // namespace coatcheck
