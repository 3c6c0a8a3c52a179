// Translates between `Core` and JSON.

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <variant>

#include "calls.hpp"
#include "conversation/core.hpp"
#include "schema/schema.hpp"

namespace coatcheck::js {
namespace {

std::int64_t stopwatch() {
  using std::chrono::milliseconds;
  return std::chrono::floor<milliseconds>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

ToolSpec read_tool(const JsonObject& tool) {
  const std::string name = text_at(tool, "name");
  const JsonObject& computed = tool.at("computed").as_object();
  const ComputedKeys keys{.readers = flag_at(computed, "readers"),
                          .audience = flag_at(computed, "audience"),
                          .carries = flag_at(computed, "carries"),
                          .says = flag_at(computed, "says")};
  return {.name = name,
          .description = text_at(tool, "description"),
          .input_schema = member(tool, "input"),
          .output_schema = member(tool, "output"),
          .contract = parse_contract(name, member(tool, "contract"), keys),
          .concurrency = tool.at("concurrency").to_number<std::size_t>()};
}

Setup read_setup(const JsonObject& head) {
  Setup setup;
  for (const Json& tool : head.at("tools").as_array()) setup.tools.push_back(read_tool(tool.as_object()));
  setup.permits = head.at("permits").as_array();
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
  setup.reader_concurrency = head.at("readerConcurrency").to_number<std::size_t>();
  setup.stopwatch = stopwatch;
  setup.has_planner = flag_at(head, "hasPlanner");
  setup.can_ask = flag_at(head, "canAsk");
  setup.saves = flag_at(head, "saves");
  setup.journals = flag_at(head, "journals");
  setup.progress = flag_at(head, "progress");
  setup.audits = flag_at(head, "audits");
  return setup;
}

/// For each tool, the keywords of its input schema that the core does not check.
JsonObject unchecked_in(const Setup& setup) {
  JsonObject unchecked;
  for (const ToolSpec& tool : setup.tools) {
    const std::vector<std::string> keywords = unchecked_keywords(tool.input_schema);
    if (!keywords.empty()) unchecked[tool.name] = JsonArray(keywords.begin(), keywords.end());
  }
  return unchecked;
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
  turn.answer_schema = member(head, "answerSchema");
  return turn;
}

Resumption read_resumption(const Call& call) {
  Resumption given{.inputs = read_inputs(call.body),
                   .card = text_at(call.head, "card"),
                   .note = text_at(call.head, "note")};
  if (!given.card.empty()) given.answer = read_answer(call.head.at("answer"));
  return given;
}

Reply read_reply(const Call& call) {
  const std::string form = text_at(call.head, "form");
  if (form == "text") return Json(call.body);
  if (form == "model") return Json(JsonObject{{"text", call.body}, {"usage", member(call.head, "usage")}});
  if (form != "json") return Failure{std::string(call.body), form == "limit"};
  try {
    return parse_json(call.body);
  } catch (const TooDeep& error) {
    return Failure{error.what(), true};
  }
}

/// Describes a request, and moves its text, if it has one, into `body`. Only one that has is open at a time.
struct Describe {
  std::string& body;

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
      JsonObject each{{"role", message.role}, {"content", message.text}};
      JsonArray files;
      for (const Attachment& file : message.attachments)
        files.emplace_back(JsonObject{{"media_type", file.media_type}, {"data", file.data}});
      if (!files.empty()) each["attachments"] = std::move(files);
      messages.emplace_back(std::move(each));
    }
    JsonObject prompt{{"system", ask.prompt.system}, {"messages", std::move(messages)}};
    if (!ask.prompt.schema.is_null()) prompt["schema"] = ask.prompt.schema;
    const char* role = ask.role == AskModel::Role::planner  ? "planner"
                       : ask.role == AskModel::Role::reader ? "reader"
                                                            : "delegate";
    return {{"kind", "model"}, {"role", role}, {"prompt", std::move(prompt)}};
  }
  JsonObject operator()(AskWorker& ask) const {
    body = std::move(ask.message);
    return {{"kind", ask.role == AskWorker::Role::guest ? "guest" : "realm"}};
  }
  JsonObject operator()(const DropGuest& /*drop*/) const { return {{"kind", "drop"}}; }
  JsonObject operator()(WriteJournal& write) const {
    body = std::move(write.text);
    const char* how = write.how == WriteJournal::How::append   ? "append"
                      : write.how == WriteJournal::How::commit ? "commit"
                                                               : "replace";
    return {{"kind", "journal"}, {"how", how}};
  }
  JsonObject operator()(Save& save) const {
    body = std::move(save.state);
    return {{"kind", "save"}};
  }
};

/// Returns whether the core took the call.
bool advance(Core& core, const Call& call) {
  const JsonObject& head = call.head;
  if (call.method == "reply")
    return core.reply(head.at("number").to_number<std::uint64_t>(), read_reply(call));
  if (call.method == "answer") return core.answer(text_at(head, "card"), read_answer(head.at("answer")));
  if (call.method == "note") return core.note(text_at(head, "note"));
  if (call.method == "begin") {
    core.begin(read_turn(call), head.at("now").as_int64());
  } else if (call.method == "resume") {
    core.resume(read_resumption(call));
  } else if (call.method == "stop") {
    core.stop();
  } else {
    throw Error("a conversation has no method " + std::string(call.method));
  }
  return true;
}

class Conversation {
 public:
  Conversation(Setup setup, const Call& call)
      : facts_{{"compute_ms", setup.limits.compute_ms},
               {"value_bytes", setup.limits.value_bytes},
               {"unchecked", unchecked_in(setup)}},
        core_(call.head.contains("state") ? Core(std::move(setup), text_at(call.head, "state"), call.body)
                                          : Core(std::move(setup))) {}

  std::string serve(const Call& call) {
    if (call.method == "facts") return frame(facts_);
    if (call.method == "resumable") return frame(core_.resumable());
    if (call.method != "card") return step(call);
    const std::optional<Card> card = core_.open_card();
    return frame(card ? Json(to_json(*card)) : Json());
  }

 private:
  /// Makes the call, then reports the events, the requests that it closed and those that it opened.
  std::string step(const Call& call) {
    const bool accepted = advance(core_, call);
    JsonArray events;
    for (JsonObject& event : core_.take_events()) events.emplace_back(std::move(event));
    JsonArray closed;
    for (const std::uint64_t number : handed_out_) {
      if (!core_.is_open(number)) closed.emplace_back(number);
    }
    for (const Json& number : closed) handed_out_.erase(number.get_uint64());
    JsonArray opened;
    std::string body;
    while (std::optional<OpenRequest> open = core_.next_request()) {
      JsonObject request = std::visit(Describe{body}, open->request);
      request["number"] = open->number;
      opened.emplace_back(std::move(request));
      if (!std::holds_alternative<Done>(open->request)) handed_out_.insert(open->number);
    }
    JsonObject head{{"accepted", accepted}};
    head["events"] = std::move(events);
    head["closed"] = std::move(closed);
    head["opened"] = std::move(opened);
    return frame(std::move(head), body);
  }

  const JsonObject facts_;
  Core core_;
  std::set<std::uint64_t> handed_out_;
};

}  // namespace

Object open_conversation(const Call& call) {
  return [conversation = std::make_shared<Conversation>(read_setup(call.head), call)](const Call& next) {
    return conversation->serve(next);
  };
}

}  // namespace coatcheck::js
