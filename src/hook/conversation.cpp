#include "hook/conversation.hpp"

#include <algorithm>
#include <utility>

#include "base/digest.hpp"
#include "guard/fields.hpp"
#include "guard/policy.hpp"
#include "url/text.hpp"

namespace coatcheck::hook {
namespace {

using guard::member;
using guard::text_of;

Json message(std::string_view role, std::string_view text) {
  return JsonObject{{"role", role}, {"content", text}};
}

Json call_item(std::string_view id, std::string_view tool, const Json& arguments) {
  // A tool that takes free text has no object of arguments.
  const Json object = arguments.is_object() ? arguments : JsonObject{{"input", arguments}};
  return JsonObject{
      {"type", "function_call"}, {"call_id", id}, {"name", tool}, {"arguments", to_text(object)}};
}

/// In Anthropic's form, the one that can say that a call failed.
Json result_item(std::string_view id, const Json& output, bool failed) {
  const Json& blocks = member(output, "content").is_array() ? member(output, "content") : output;
  JsonObject result{{"type", "tool_result"}, {"tool_use_id", id}, {"is_error", failed}};
  result["content"] = blocks.is_string() || blocks.is_array() ? blocks : Json(to_text(blocks));
  return JsonObject{{"role", "user"}, {"content", JsonArray{std::move(result)}}};
}

/// The key under which the archive knows that the model wrote this prompt.
std::string authorship_key(std::string_view prompt) {
  std::string letters(prompt);
  std::erase_if(letters, text::is_blank);
  return "hook/model-wrote/" + letters;
}

bool only_reads(const Event& call, const Config& config) {
  const guard::Policy policy(config.options);
  const guard::Item item{.type = guard::Item::Type::call, .tool = call.tool, .arguments = call.arguments};
  return std::ranges::all_of(policy.contracts_for(item, guard::Deciding::untrusted),
                             [](const Contract* contract) { return contract->kind == Kind::read; });
}

std::string question_key(const std::string& id) { return "hook/asked/" + id; }

}  // namespace

Conversation::Conversation(const Config& config, const Protection& protection, const Json& state,
                           GuardArchive& archive)
    : config_(config), protection_(protection), archive_(archive), session_(config.guard, state, &archive) {}

Json Conversation::send(JsonObject request, JsonArray messages) {
  request["new_messages"] = std::move(messages);
  Json reply = session_.judge(request);
  if (!member(reply, "error").is_null())
    throw Error("the guard could not read the event: " + std::string(text_of(reply, "error")));
  return reply;
}

void Conversation::take(const Event& event) {
  if (event.type == Event::Type::unseen) send({{"untrusted", true}});
  if (event.type == Event::Type::prompt) take_prompt(event);
  if (event.type == Event::Type::result) take_result(event);
}

void Conversation::take_prompt(const Event& prompt) {
  const bool is_relayed = prompt.is_relayed || archive_.find(authorship_key(prompt.text));
  const PromptParts parts = is_relayed ? PromptParts{.relayed = prompt.text} : parts_of(prompt.text);
  JsonArray messages;
  if (!parts.relayed.empty()) messages.push_back(message("assistant", parts.relayed));
  if (!parts.typed.empty()) messages.push_back(message("user", parts.typed));
  if (const std::string attached = prompt.attached + std::string(parts.attached); !attached.empty()) {
    // Files that a model names, or that come with no word of the user's, may be a model's work.
    if (parts.typed.empty()) {
      messages.push_back(message("assistant", attached));
    } else {
      messages.push_back(call_item("attached", "attached files", JsonObject()));
      messages.push_back(result_item("attached", Json(attached), false));
    }
  }
  send({{"untrusted", parts.brings_more || parts.typed.empty() || !parts.relayed.empty()}},
       std::move(messages));
}

/// Where the client gives none, the id is made of the call and of how often it was made.
std::string Conversation::id_of(const Event& event) {
  if (!event.id.empty()) return event.id;
  const std::string name = digest(event.tool, to_text(event.arguments)).substr(0, 32);
  const std::string key = "hook/count/" + name;
  std::string count = archive_.find(key).value_or("0");
  if (event.type == Event::Type::call) {
    count = std::to_string(std::stoul(count) + 1);
    archive_.keep(key, count);
  }
  return name + "-" + count;
}

void Conversation::take_result(const Event& result) {
  const std::string id = id_of(result);
  JsonObject request;
  if (archive_.find(question_key(id))) request["approved"] = JsonArray{Json(id)};
  send(std::move(request), {result_item(id, result.output, result.failed)});
}

Decision Conversation::judge(const Event& call) {
  Decision decision{.id = id_of(call)};
  const Json reply = send({}, {call_item(decision.id, call.tool, call.arguments)});
  const Json& entry = reply.at("calls").at(0);
  const std::string_view verdict = text_of(entry, "verdict");
  decision.verdict = verdict == "allow" ? Verdict::allow : verdict == "ask" ? Verdict::ask : Verdict::refuse;
  decision.arguments = call.arguments.is_object() ? entry.at("arguments") : call.arguments;
  decision.message = text_of(entry, "message");
  for (const Json& reason : entry.at("reasons").as_array())
    decision.reasons.emplace_back(text_of(reason, "code"));
  for (const Json& line : reply.at("audit").as_array()) {
    if (line.at("verdict") != "allow") decision.audit.push_back(line);
  }
  if (decision.verdict != Verdict::refuse && config_.mode() != "off") protect(call, decision);
  return decision;
}

void Conversation::protect(const Event& call, Decision& decision) const {
  const std::string danger = protection_.danger_in(call);
  if (danger.empty() || only_reads(call, config_)) return;
  const bool enforced = config_.mode() == "enforce";
  decision.reasons.emplace_back("changes-guard");
  decision.audit.push_back(JsonObject{{"tool", call.tool},
                                      {"verdict", "ask"},
                                      {"enforced", enforced},
                                      {"reasons", JsonArray{JsonObject{{"code", "changes-guard"}}}},
                                      {"hosts", JsonArray()}});
  if (!enforced) return;
  decision.verdict = Verdict::ask;
  decision.message.append(decision.message.empty() ? "" : "\n").append(danger);
}

void Conversation::take_as_read(const Event& call) {
  // A task for a sub-agent, or one for later, may come back as a prompt.
  for (const std::string_view key : {"prompt", "message"}) {
    const std::string_view task = text_of(call.arguments, key);
    if (!task.empty()) archive_.keep(authorship_key(task), "");
  }
  send({{"untrusted", true}});
}

void Conversation::let_through(const Event& call, const Decision& decision) {
  if (decision.verdict != Verdict::allow) send({{"approved", JsonArray{Json(decision.id)}}});
  take_as_read(call);
}

void Conversation::leave_to_user(const Event& call, const Decision& decision) {
  archive_.keep(question_key(decision.id), "");
  take_as_read(call);
}

void Conversation::turn_down(const Decision& decision) { send({}, {result_item(decision.id, "", true)}); }

}  // namespace coatcheck::hook
