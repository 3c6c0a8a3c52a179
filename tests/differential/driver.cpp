// Runs plans with every card approved: one JSON line in and one out for each.
//
// The n-th call gets the reply that Node's n-th call got. So both sides meet the same tools for as long
// as they make the same calls, and compare.mjs reports the first call that is not the same.

#include <chrono>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>
#include <utility>

#include "coatcheck/conversation.hpp"

namespace coatcheck {
namespace {

class Replay {
 public:
  explicit Replay(JsonArray replies) : replies_(std::move(replies)) {}

  /// Records the call. Returns its result, or throws its error.
  Json serve(JsonObject call) {
    calls_.emplace_back(std::move(call));
    const JsonObject& reply = replies_.at(calls_.size() - 1).as_object();
    if (const Json* error = reply.if_contains("error")) throw Error(std::string(error->as_string()));
    return reply.at("result");
  }

  std::string read(const Prompt& prompt) {
    try {
      const Json answer = serve({{"tool", "extract"}, {"prompt", prompt.messages.back().text}});
      return to_text(JsonObject{{"found", true}, {"answer", answer}});
    } catch (const Error&) {
      return R"({"found": false})";
    }
  }

  [[nodiscard]] const JsonArray& calls() const { return calls_; }

 private:
  JsonArray replies_;
  JsonArray calls_;
};

JsonObject run_plan(const JsonObject& job) {
  Replay replay(job.at("replies").as_array());
  Options options;
  for (const auto& [key, contract] : job.at("contracts").as_object()) {
    const std::string name(key);
    const auto call = [&replay, name](const Json& arguments, const std::stop_token&) {
      return replay.serve({{"tool", name}, {"args", arguments}});
    };
    options.tools.push_back({.name = name, .contract = contract, .call = call});
  }
  options.reader = [&replay](const Prompt& prompt, const std::stop_token&) { return replay.read(prompt); };
  options.on_card = [](const Card&, const std::stop_token&) { return Answer::yes; };
  options.time_zone = job.at("timeZone").as_string();
  const std::chrono::milliseconds now(job.at("now").to_number<std::int64_t>());
  options.clock = [now] { return std::chrono::system_clock::time_point(now); };
  options.key = "a key that protects nothing";
  options.limits.attempts = 1;
  options.limits.compute_ms = 60'000;  // A busy machine must not turn into a difference.

  Conversation conversation(std::move(options));
  const std::string source(job.at("source").as_string());
  JsonObject outcome = to_json(conversation.run(Turn{.sentence = "Run the plan.", .plan = source}));
  outcome["calls"] = replay.calls();
  return outcome;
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
