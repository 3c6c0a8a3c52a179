#include "monitor/monitor.hpp"

#include "kernel/results.hpp"
#include "monitor/packing.hpp"
#include "monitor/state.hpp"
#include "prompts/replies.hpp"

namespace coatcheck {

Receipt Monitor::start_from(const Record& record, const std::map<std::string, Input>& inputs, bool lost) {
  JsonObject start{{"lost", lost}};
  start["past"] = to_json(record.last);
  JsonObject& given = start["inputs"].emplace_object();
  for (const auto& [identifier, input] : inputs) given[identifier] = JsonArray{input.value, input.label};
  return {"turn", record.last.turn.salt, std::move(start)};
}

Monitor::Monitor(Ground& ground, const Record& record, const Receipt& start,
                 const std::map<std::size_t, Json>& answers)
    : past_(read_standing(start.json("turn", record.last.turn.salt).at("past"))),
      scene_{ground, ground.setup, past_.turn, User(ground.setup.addresses), past_.progress.marks > 0},
      store_(ground.setup.limits, ground.origins),
      books_{.pickers = {.unknown = past_.spent.excuses}, .spent = past_.spent} {
  const auto hear_all = [&](const TurnRecord& from) {
    hear(from, from.sentence);
    for (const NoteRecord& note : from.notes) hear(from, note.text);
  };
  for (const TurnRecord& earlier : record.earlier) hear_all(earlier);
  hear_all(turn());

  std::vector<Value> values;
  for (const std::string& identifier : turn().inputs) {
    const Json* given = std::get<Json>(start.reply).at("inputs").as_object().if_contains(identifier);
    values.push_back(given == nullptr
                         ? Value::gone()
                         : label_input(identifier, {given->at(0), given->at(1)}, ground.origins));
  }
  scene_.inputs = Value::object(turn().inputs, std::move(values)).under(store_.literal);
  scene_.answers = [&, count = record.turns - 1, unpacked = std::optional<Value>()]() mutable {
    if (unpacked) return *unpacked;
    std::vector<Value> all(count, Value::gone());
    for (const auto& [number, answer] : answers) {
      if (number < count) all[number] = unpack(answer, ground.origins);
    }
    return unpacked.emplace(Value::array(std::move(all)).under(ground.origins.plan()));
  };
}

// An unattended turn has no words of the user, and gives none.
void Monitor::hear(const TurnRecord& from, const std::string& words) {
  if (!turn().unattended && !from.unattended) scene_.user.add_words(words);
}

void Monitor::take_note(const Receipt& note) {
  scene_.turn.notes.push_back({std::string(note.json("note", note.key).as_string()), turn().plans.size()});
  hear(turn(), turn().notes.back().text);
}

void Monitor::publish(Standing& last, bool caught_up) {
  last.spent = books_.spent;
  if (!caught_up) return;
  scene_.turn.called_known &= !store_.grown();
  last.turn = turn();
}

std::string Monitor::plan_key() const {
  return std::to_string(next_) + (next_ == 0 ? "" : name_of(turn().plans.at(next_ - 1).ended.value()));
}

std::optional<Outcome> Monitor::take_plan(const Receipt* reply) {
  const Limits& limits = scene_.setup.limits;
  std::vector<PlanRecord>& plans = scene_.turn.plans;
  if (reply != nullptr && plan() != nullptr) throw Error("a plan was written out of turn");
  const std::string said(reply == nullptr ? "" : reply->json("plan", plan_key()).as_string());
  const std::optional<std::string> text = reply == nullptr ? plans.at(next_).text : plan_in(said);
  std::optional<Outcome> refusal = refusal_of(text, limits);
  // A small model copies what it is shown as its last plan, so that must not be a plan that does nothing.
  const bool shown = !text && !said.empty() && said.size() <= limits.plan_bytes / 16;
  plans.resize(next_ + 1);
  plans.back().text = !refusal ? *text : shown ? said : "(not shown)";
  return refusal;
}

Task<Outcome> Monitor::perform(Escort& escort) {
  if (std::exchange(performed_, true)) throw Error("a plan runs only once");
  PlanRecord& plan = scene_.turn.plans.at(next_);
  Walk walk{scene_, store_, books_, escort, next_};
  for (const ToolSpec& tool : scene_.setup.tools) walk.tools.push_back(&tool);
  const std::size_t stop_after = plan.ended ? plan.commands : SIZE_MAX;
  Outcome outcome = co_await Attempt::perform(std::move(walk), plan, earlier_, stop_after);
  if (outcome.answer) outcome.answer = outcome.answer->under({.choosers = store_.context()});
  co_return outcome;
}

void Monitor::end_plan(const Outcome& outcome, const std::set<std::string>& cut_short, bool lost) {
  PlanRecord& plan = scene_.turn.plans.at(next_);
  if (plan.ended) return pass_plan();
  plan.ended = outcome.fault ? outcome.fault->status : Status::ok;
  plan.report = outcome.view.report();
  if (lost && !past_.progress.effects.empty()) {
    plan.report = plan.report + "\nBefore a restart, the turn had also started these calls:" +
                  tools_named(past_.progress.effects) + ".";
    assume_the_worst();
  }
  plan.report = plan.report + cut_short_notice(cut_short);
  plan.grown = store_.grown();
  performed_ = false;
  ++next_;
}

void Monitor::pass_plan() {
  const PlanRecord& plan = turn().plans.at(next_++);
  const bool gone = !std::exchange(performed_, false) && plan.ran;
  if (gone) {
    earlier_.push_back(
        JsonObject{{"plan", plan.text}, {"gone", static_cast<std::size_t>(store_.next_ticket())}});
    store_.issue(Value::gone());
  }
  // That the variables are gone tells that something read differently.
  if (plan.grown || gone) assume_the_worst();
}

/// For what the planner knows of data whose labels were not saved.
void Monitor::assume_the_worst() {
  store_.touch(scene_.ground.origins.make_private("what-was-read-before-the-resume"));
  store_.reveal();
}

}  // namespace coatcheck
