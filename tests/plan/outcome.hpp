#pragma once

#include <string>

#include "coatcheck/conversation.hpp"

namespace coatcheck {

/// The number of sends, then the answer or the failure. `read` gives [1, 2, 3], `fail` fails,
/// and the user skips `skipped`.
inline std::string outcome(const std::string& plan) {
  int sends = 0;
  Options options;
  const Json read = JsonObject{{"kind", "read"}};
  options.tools = {
      {.name = "read",
       .contract = read,
       .call = [](const Json&, const std::stop_token&) -> Json { return JsonArray{1, 2, 3}; }},
      {.name = "fail",
       .contract = read,
       .call = [](const Json&, const std::stop_token&) -> Json { throw Error("no such file"); }},
      {.name = "skipped", .call = [](const Json&, const std::stop_token&) { return Json(); }},
      {.name = "send",
       .contract = JsonObject{{"kind", "write"}},
       .call = [&](const Json&, const std::stop_token&) -> Json { return ++sends; }},
  };
  options.on_card = [](const Card& card, const std::stop_token&) {
    return card.tool == "skipped" ? Answer::skip : Answer::yes;
  };
  options.key = "a key that protects nothing";
  options.limits.attempts = 1;
  options.limits.compute_ms = 60'000;
  const JsonObject result =
      to_json(Conversation(std::move(options)).run(Turn{.sentence = "Count.", .plan = plan}));
  const Json* answer = result.if_contains("answer");
  const std::string end = result.at("status") != "ok"
                              ? to_text(result.at("status")) + to_text(result.at("text"))
                          : answer != nullptr ? to_text(*answer)
                                              : "null";
  return std::to_string(sends) + " " + end;
}

}  // namespace coatcheck
