#include "conversation/migrate.hpp"

#include "conversation/course.hpp"

namespace coatcheck {
namespace {

/// Version 1 listed each effect with the reads before it. Going through them again gives their trail.
Progress progress_of(const JsonArray& ledger, const Json& turn, std::string_view key) {
  Course course({.has_questions = false}, Course::Footing::retrace,
                trail_key(key, turn.at("started_ms").as_int64()));
  const JsonArray& plans = turn.at("plans").as_array();
  std::size_t place = 0;
  for (std::size_t plan = 0; plan < plans.size(); ++plan) {
    const std::size_t end =
        plan + 1 < plans.size() ? plans[plan + 1].at("first_entry").to_number<std::size_t>() : ledger.size();
    for (; place < std::min(end, ledger.size()); ++place) {
      const Json& entry = ledger[place];
      for (const Json& read : entry.at("reads").as_array()) course.add(read.as_string());
      course.start_digested(std::string(entry.at("tool").as_string()), entry.at("call").as_string());
      course.settle(entry.at("finished").as_bool());
    }
    if (!plans[plan].at("ended").is_null()) course.end_plan();
  }
  return course.progress();
}

}  // namespace

JsonObject from_version_1(JsonObject state, std::string_view key) {
  JsonArray turns = std::move(state.at("turns").as_array());
  for (Json& each : turns) {
    JsonObject& turn = each.as_object();
    turn["answer_schema"] = nullptr;
    turn["answered"] = &each != &turns.back() || !state.at("unfinished").as_bool();
    turn["called"] = JsonArray();
    turn["called_known"] = false;
    for (Json& plan : turn.at("plans").as_array()) plan.as_object().emplace("report", "");
  }
  // It did not count what was written or excused, so the worst is assumed of any turn that could have.
  Standing last{.progress = progress_of(state.at("ledger").as_array(), turns.back(), key)};
  last.spent.excuses = !last.progress.effects.empty();
  last.wrote_hidden = last.spent.excuses || turns.size() > 1 || !state.at("unfinished").as_bool();
  state["last"] = to_json(last);
  state["last"].as_object()["turn"] = turns.back();
  state["turns"] = turns.size();
  turns.pop_back();
  state["earlier"] = std::move(turns);
  state["notes"] = JsonArray();
  for (const char* none : {"card", "card_digest", "journal"}) state[none] = "";
  return state;
}

}  // namespace coatcheck
