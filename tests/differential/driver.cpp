// Runs plans with every card approved: one JSON line in and one out for each.
//
// The n-th call gets the reply that Node's n-th call got. So both sides meet the same tools for as long
// as they make the same calls, and compare.mjs reports the first call that is not the same.

#include <cstdint>
#include <exception>
#include <iostream>
#include <string>
#include <utility>

#include "conversation/core.hpp"
#include "host/core_setup.hpp"
#include "host/machine.hpp"
#include "host/worker_process.hpp"

namespace coatcheck {
namespace {

Setup setup_of(const JsonObject& job) {
  Options options;
  for (const auto& [name, contract] : job.at("contracts").as_object())
    options.tools.push_back({.name = std::string(name), .contract = contract});
  options.limits.attempts = 1;
  options.limits.compute_ms = 60'000;  // A busy machine must not turn into a difference.
  Setup setup =
      core_setup(options, std::string(job.at("timeZone").as_string()), "a key that protects nothing");
  setup.can_ask = true;
  // Looking ahead of a card would make reads that Node does not, so its time is up at once.
  setup.stopwatch = [now = std::int64_t{0}]() mutable { return now += 3'600'000; };
  return setup;
}

class Replay {
 public:
  Replay(const JsonArray& replies, const Setup& setup)
      : replies_(replies),
        guest_(find_worker(), AskWorker::Role::guest, setup.time_zone, setup.limits),
        realm_(find_worker(), AskWorker::Role::realm, setup.time_zone, setup.limits) {}

  Reply operator()(const CallTool& call) { return next({{"tool", call.tool}, {"args", call.arguments}}); }

  Reply operator()(const AskModel& ask) {
    const Reply reply = next({{"tool", "extract"}, {"prompt", ask.prompt.messages.back().text}});
    const Json* answer = std::get_if<Json>(&reply);
    return Json(answer != nullptr ? to_text(JsonObject{{"found", true}, {"answer", *answer}})
                                  : R"({"found": false})");
  }

  Reply operator()(const AskWorker& ask) {
    Reply reply = (ask.role == AskWorker::Role::guest ? guest_ : realm_).ask(ask.message);
    const Json* text = std::get_if<Json>(&reply);
    worker_bytes_ += ask.message.size() + (text != nullptr ? text->as_string().size() : 0);
    return reply;
  }

  /// One plan needs no second guest, and nothing is saved.
  Reply operator()(const auto& /*request*/) { return Json(); }

  void report(JsonObject& outcome) const {
    outcome["calls"] = calls_;
    outcome["workerBytes"] = worker_bytes_;
  }

 private:
  Reply next(JsonObject call) {
    calls_.emplace_back(std::move(call));
    if (calls_.size() > replies_.size()) return Failure{"Node made no such call"};
    const JsonObject& reply = replies_[calls_.size() - 1].as_object();
    if (const Json* error = reply.if_contains("error")) return Failure{std::string(error->as_string())};
    return reply.at("result");
  }

  const JsonArray& replies_;
  WorkerProcess guest_;
  WorkerProcess realm_;
  JsonArray calls_;
  std::size_t worker_bytes_ = 0;
};

JsonObject run_plan(const JsonObject& job) {
  const Setup setup = setup_of(job);
  Replay replay(job.at("replies").as_array(), setup);
  Core core(setup);
  const std::string source(job.at("source").as_string());
  core.begin({.sentence = "Run the plan.", .plan = source}, job.at("now").to_number<std::int64_t>());
  while (std::optional<OpenRequest> open = core.next_request()) {
    if (const auto* done = std::get_if<Done>(&open->request)) {
      JsonObject outcome = to_json(done->result);
      replay.report(outcome);
      return outcome;
    }
    if (const auto* shown = std::get_if<ShowCard>(&open->request)) {
      core.answer(shown->card.id, Answer::yes);
    } else {
      core.reply(open->number, std::visit(replay, open->request));
    }
  }
  throw Error("the core waits for nothing");
}

}  // namespace
}  // namespace coatcheck

int main() try {
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << coatcheck::to_text(coatcheck::run_plan(coatcheck::parse_json(line).as_object())) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
