#include "core/harness.hpp"

#include <algorithm>
#include <set>

#include "core/office.hpp"

namespace coatcheck::test {

std::string Trace::reasons() const {
  std::set<std::string> codes;
  for (const Card& card : cards) {
    for (const Reason& reason : card.reasons) codes.insert(reason.code);
  }
  std::string joined;
  for (const std::string& code : codes) joined += (joined.empty() ? "" : " ") + code;
  return joined;
}

std::size_t Trace::calls_of(std::string_view tool) const {
  return std::ranges::count(calls, tool, &CallTool::tool);
}

Trace drive(Core& core, const Parties& parties) {
  Trace trace;
  while (true) {
    for (JsonObject& event : core.take_events()) {
      event.erase("hosts");  // The one part of a value that the log is meant to hold.
      if (event.at("event") == "decision") trace.audit += to_text(event) + "\n";
    }
    const std::uint64_t number = core.request_number();
    const Request request = core.request();
    if (const auto* done = std::get_if<Done>(&request)) {
      trace.result = done->result;
      return trace;
    }
    if (const auto* question = std::get_if<AskModel>(&request)) {
      const bool plans = question->role == AskModel::Role::planner;
      if (plans) {
        trace.to_planner += question->prompt.system;
        for (const Message& message : question->prompt.messages) trace.to_planner += message.text;
      }
      core.reply(number, (plans ? parties.planner : parties.reader)(question->prompt));
    } else if (const auto* work = std::get_if<AskWorker>(&request)) {
      const bool for_guest = work->role == AskWorker::Role::guest;
      if (for_guest) trace.to_guest += work->message;
      if (!for_guest) ++trace.computations;
      core.reply(number, (for_guest ? parties.guest : parties.realm)(work->message));
    } else if (const auto* call = std::get_if<CallTool>(&request)) {
      trace.calls.push_back(*call);
      core.reply(number, parties.tool(*call));
    } else if (const auto* key = std::get_if<AskContract>(&request)) {
      core.reply(number, parties.contract(*key));
    } else if (const auto* save = std::get_if<Save>(&request)) {
      trace.saves.push_back(save->state);
      trace.calls_at_save.push_back(trace.calls.size());
      core.reply(number, Json());
    } else {
      const Card& card = trace.cards.emplace_back(std::get<ShowCard>(request).card);
      if (parties.card) parties.card(core, card);
      core.answer(card.id, false);
    }
  }
}

Parties scripted(std::vector<std::string> plans, const std::string& reader_says) {
  Parties parties;
  parties.planner = [plans = std::move(plans), asked = std::size_t{0}](const Prompt&) mutable -> Reply {
    return Json("```js\n" + plans[std::min(asked++, plans.size() - 1)] + "\n```");
  };
  parties.guest = [](const std::string& message) -> Reply {
    const Json script = parse_json(parse_json(message).at("plan").as_string());
    JsonArray commands;
    for (const Json& line : script.as_array()) {
      std::string op(line.at(0).as_string());
      const bool in_try = op.ends_with('?');
      if (in_try) op.pop_back();
      JsonArray command{op, commands.size() + 1, 1, in_try};
      command.insert(command.end(), line.as_array().begin() + 1, line.as_array().end());
      commands.push_back(std::move(command));
    }
    commands.push_back(parse_json(R"(["return", 99, 1, false, [null]])"));
    return Json(to_text(JsonObject{{"commands", std::move(commands)}}));
  };
  parties.realm = [](const std::string& message) -> Reply {
    const Json code = parse_json(message).at("code");
    if (code == "throw") return Json(R"({"threw": "zqx-thrown"})");
    if (code == "change") return Json(R"({"value": 1, "changed": [0]})");
    if (code.as_string().starts_with('='))
      return Json("{\"value\": " + std::string(code.as_string().subview(1)) + "}");
    return Json(R"({"value": "computed"})");
  };
  parties.reader = [reader_says](const Prompt&) -> Reply {
    return Json(R"({"found": true, "answer": )" + reader_says + "}");
  };
  parties.tool = [](const CallTool& call) { return Office().serve(call); };
  return parties;
}

}  // namespace coatcheck::test
