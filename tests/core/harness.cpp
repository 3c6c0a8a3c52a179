#include "core/harness.hpp"

#include <algorithm>
#include <memory>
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

namespace {

class Host {
 public:
  Host(Core& core, const Parties& parties, Disk disk) : core_(core), parties_(parties) {
    disk.calls = 0;
    trace_.disks.push_back(std::move(disk));
  }

  Trace run() {
    std::vector<OpenRequest> beside;
    while (true) {
      take_events();
      std::optional<OpenRequest> open = core_.next_request();
      if (open) note(open->request);
      if (open && open->beside) {
        beside.push_back(std::move(*open));
        trace_.most_at_once = std::max(trace_.most_at_once, beside.size());
        continue;
      }
      if (!open) {
        open = std::move(beside.at(beside.size() - 1));
        beside.pop_back();
      }
      if (std::holds_alternative<Done>(open->request)) return std::move(trace_);
      if (const auto* shown = std::get_if<ShowCard>(&open->request)) {
        if (parties_.card) parties_.card(core_, shown->card);
        core_.answer(shown->card.id, Answer::no);
      } else if (core_.is_open(open->number)) {
        core_.reply(open->number, serve(open->request));
      }
    }
  }

 private:
  void take_events() {
    for (JsonObject& event : core_.take_events()) {
      event.erase("hosts");  // The one part of a value that the log is meant to hold.
      if (event.at("event") != "decision") continue;
      trace_.audit += to_text(event) + "\n";
      decision_ = std::move(event);
    }
  }

  void note(const Request& request) {
    if (const auto* done = std::get_if<Done>(&request)) trace_.result = done->result;
    if (const auto* shown = std::get_if<ShowCard>(&request)) trace_.cards.push_back(shown->card);
    if (const auto* call = std::get_if<CallTool>(&request)) {
      trace_.calls.push_back(*call);
      trace_.decisions.push_back(decision_);
    }
  }

  Reply serve(const Request& request) {
    if (const auto* question = std::get_if<AskModel>(&request)) return ask(*question);
    if (const auto* work = std::get_if<AskWorker>(&request)) return ask(*work);
    if (const auto* call = std::get_if<CallTool>(&request)) return parties_.tool(*call);
    if (const auto* key = std::get_if<AskContract>(&request)) return parties_.contract(*key);
    if (!std::holds_alternative<DropGuest>(request)) return write(request);
    guest_knows_ = false;
    return Json();
  }

  Reply ask(const AskModel& question) {
    if (question.role == AskModel::Role::delegate) return parties_.delegate(question.prompt);
    if (question.role == AskModel::Role::reader) {
      ++trace_.questions;
      return parties_.reader(question.prompt);
    }
    trace_.to_planner += question.prompt.system;
    for (const Message& message : question.prompt.messages) trace_.to_planner += message.text;
    return parties_.planner(question.prompt);
  }

  Reply ask(const AskWorker& work) {
    if (work.role == AskWorker::Role::realm) {
      ++trace_.computations;
      return parties_.realm(work.message);
    }
    trace_.to_guest += work.message;
    if (work.message.starts_with(R"({"plan")") && guest_knows_) ++trace_.stale_guests;
    guest_knows_ = work.message.find(R"("earlier":[])") == std::string::npos;
    return parties_.guest(work.message);
  }

  Reply write(const Request& request) {
    Disk disk = trace_.disks.back();
    disk.calls = trace_.calls.size();
    const bool full = parties_.disk_full && parties_.disk_full();
    if (const auto* save = std::get_if<Save>(&request)) {
      if (!full) disk.state = save->state;
      trace_.bytes_written += save->state.size();
    } else {
      const auto& [how, text] = std::get<WriteJournal>(request);
      if (how != WriteJournal::How::replace)
        disk.journal += text.substr(0, full ? text.size() / 2 : text.size());
      if (how == WriteJournal::How::replace && !full) disk.journal = text;
      trace_.bytes_written += text.size();
    }
    trace_.disks.push_back(std::move(disk));
    return full ? Reply(Failure{"No space left on device"}) : Json();
  }

  Core& core_;
  const Parties& parties_;
  Trace trace_;
  Json decision_;
  bool guest_knows_ = false;
};

}  // namespace

Trace drive(Core& core, const Parties& parties, Disk disk) {
  return Host(core, parties, std::move(disk)).run();
}

Parties scripted(std::vector<std::string> plans, const std::string& reader_says) {
  Parties parties;
  const auto asked = std::make_shared<std::size_t>(0);
  parties.planner = parties.delegate = [plans = std::move(plans), asked](const Prompt&) -> Reply {
    return Json("```js\n" + plans[std::min((*asked)++, plans.size() - 1)] + "\n```");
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
