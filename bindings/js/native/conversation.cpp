// Translates between `Core` and JSON.

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <variant>

#include "calls.hpp"
#include "conversation/core.hpp"

namespace coatcheck::js {
namespace {

ToolSpec read_tool(const JsonObject& tool) {
  const std::string name = text_at(tool, "name");
  const JsonObject& computed = tool.at("computed").as_object();
  const ComputedKeys keys{flag_at(computed, "readers"), flag_at(computed, "audience"),
                          flag_at(computed, "carries")};
  return {name, text_at(tool, "description"), member(tool, "input"), member(tool, "output"),
          parse_contract(name, member(tool, "contract"), keys)};
}

Setup read_setup(const JsonObject& head) {
  Setup setup;
  for (const Json& tool : head.at("tools").as_array()) setup.tools.push_back(read_tool(tool.as_object()));
  setup.addresses = texts_at(head, "addresses");
  setup.instructions = text_at(head, "instructions");
  setup.reader_instructions = text_at(head, "readerInstructions");
  setup.time_zone = text_at(head, "timeZone");
  for (const auto& [name, value] : head.at("limits").as_object()) {
    const std::string key(name);
    if (!value.is_int64()) throw Error("the limit " + key + " must be a whole number");
    setup.limits.set(key.c_str(), value.get_int64());
  }
  setup.key = text_at(head, "key");
  setup.nonce = text_at(head, "nonce");
  setup.can_ask = flag_at(head, "canAsk");
  setup.saves = flag_at(head, "saves");
  setup.progress = flag_at(head, "progress");
  setup.audits = flag_at(head, "audits");
  return setup;
}

std::map<std::string, Input> read_inputs(std::string_view body) {
  const Json given = parse_json(body);
  std::map<std::string, Input> inputs;
  for (const auto& [name, input] : given.as_object()) {
    const JsonObject* fields = input.if_object();
    if (fields == nullptr || !fields->contains("value")) {
      throw Error("the input " + std::string(name) + " must be { value, label? }");
    }
    inputs.emplace(name, Input{fields->at("value"), member(*fields, "label")});
  }
  return inputs;
}

Turn read_turn(const Call& call) {
  const JsonObject& head = call.head;
  Turn turn{text_at(head, "sentence"), read_inputs(call.body), flag_at(head, "unattended")};
  if (head.contains("plan")) turn.plan = text_at(head, "plan");
  return turn;
}

Reply read_reply(const Call& call) {
  const std::string form = text_at(call.head, "form");
  if (form == "text") return Json(call.body);
  if (form != "json") return Failure{std::string(call.body), form == "limit"};
  try {
    return parse_json(call.body);
  } catch (const TooDeep& error) {
    return Failure{error.what(), true};
  }
}

/// Describes a request, and points `body` at its text if it has one.
struct Describe {
  std::string_view& body;

  JsonObject operator()(const Done& done) const {
    return {{"kind", "done"}, {"result", to_json(done.result)}};
  }
  JsonObject operator()(const ShowCard& show) const {
    return {{"kind", "card"}, {"card", to_json(show.card)}};
  }
  JsonObject operator()(const CallTool& call) const {
    return {{"kind", "tool"}, {"tool", call.tool}, {"arguments", call.arguments}};
  }
  JsonObject operator()(const AskContract& ask) const {
    return {{"kind", "contract"},
            {"tool", ask.tool},
            {"key", ask.key},
            {"arguments", ask.arguments},
            {"result", ask.result}};
  }
  JsonObject operator()(const AskModel& ask) const {
    JsonArray messages;
    for (const Message& message : ask.prompt.messages) {
      messages.emplace_back(JsonObject{{"role", message.role}, {"content", message.text}});
    }
    JsonObject prompt{{"system", ask.prompt.system}, {"messages", std::move(messages)}};
    if (!ask.prompt.schema.is_null()) prompt["schema"] = ask.prompt.schema;
    return {{"kind", ask.role == AskModel::Role::planner ? "planner" : "reader"},
            {"prompt", std::move(prompt)}};
  }
  JsonObject operator()(const AskWorker& ask) const {
    body = ask.message;
    return {{"kind", ask.role == AskWorker::Role::guest ? "guest" : "realm"}};
  }
  JsonObject operator()(const DropGuest& /*drop*/) const { return {{"kind", "drop"}}; }
  JsonObject operator()(const WriteJournal& /*write*/) const { throw Error("no journal was asked for"); }
  JsonObject operator()(const Save& save) const {
    body = save.state;
    return {{"kind", "save"}};
  }
};

/// Returns whether the core took the call.
bool advance(Core& core, const Call& call) {
  const JsonObject& head = call.head;
  if (call.method == "reply")
    return core.reply(head.at("number").to_number<std::uint64_t>(), read_reply(call));
  if (call.method == "answer") return core.answer(text_at(head, "card"), flag_at(head, "approve") ? Answer::yes : Answer::no);
  if (call.method == "note") return core.note(text_at(head, "note"));
  if (call.method == "begin") {
    core.begin(read_turn(call), head.at("now").as_int64());
  } else if (call.method == "resume") {
    core.resume({read_inputs(call.body)});
  } else if (call.method == "stop") {
    core.stop();
  } else {
    throw Error("a conversation has no method " + std::string(call.method));
  }
  return true;
}

/// Makes the call, then reports the events, and the open request if it is a new one.
std::string step(Core& core, const Call& call) {
  JsonObject head{{"accepted", advance(core, call)}};
  JsonArray& events = head["events"].emplace_array();
  for (JsonObject& event : core.take_events()) events.emplace_back(std::move(event));
  std::string_view body;
  const std::optional<OpenRequest> open = core.next_request();
  if (open) {
    head["number"] = open->number;
    head["request"] = std::visit(Describe{body}, open->request);
  }
  return frame(std::move(head), body);
}

}  // namespace

Object open_conversation(const Call& call) {
  Setup setup = read_setup(call.head);
  const Limits limits = setup.limits;
  const auto core = flag_at(call.head, "saved") ? std::make_shared<Core>(std::move(setup), call.body)
                                                : std::make_shared<Core>(std::move(setup));
  return [core, limits](const Call& next) {
    if (next.method == "resumable") return frame(core->resumable());
    if (next.method != "limits") return step(*core, next);
    return frame(JsonObject{{"compute_ms", limits.compute_ms}, {"value_bytes", limits.value_bytes}});
  };
}

}  // namespace coatcheck::js
