// The order of a turn:
//  1. A plan runs. An answer ends the turn, as do a no, a block, a stop, parking and a model's failure.
//  2. After any other failure, or a note, the planner writes the next plan. The context stays.
// A resume does the same from the start, with the journal's replies. If there is none or it does not fit, the
// turn is retraced from the state; and if that fails too, it has lost track.

#include "conversation/turn.hpp"

#include <algorithm>

#include "conversation/attempt.hpp"
#include "conversation/packing.hpp"
#include "conversation/prompts.hpp"
#include "conversation/replies.hpp"
#include "conversation/wording.hpp"
#include "kernel/results.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

Advice tools_named(const std::map<std::string, std::size_t>& effects) {
  Advice text;
  for (const auto& [tool, count] : effects) text = text + " " + Advice::vouched(tool) + " (" + count + ")";
  return text;
}

class Player {
 public:
  explicit Player(Run& run) : run_(run), plans_(run.turn.plans), limits_(run.setup.limits) {}

  Task<Value> find_answer() {
    std::size_t next = 0;
    for (; next < plans_.size() && plans_[next].ended; ++next) co_await go_over(next);
    for (;; ++next) {
      Attempt::Outcome outcome = co_await attempt(next);
      if (run_.course.retracing()) throw Diverged{};
      if (outcome.answer) {
        run_.heed_no();
        if (!run_.course.unaccounted().empty()) {
          fail(Status::result_gone, Advice("The turn was resumed without its journal, and took another "
                                           "course. Check what these earlier calls did:") +
                                        tools_named(run_.course.unaccounted()) + ".");
        }
        co_return outcome.answer->under({.choosers = run_.store.context()});
      }
      end(plans_[next], outcome);
    }
  }

  std::size_t failed_line = 0;

 private:
  Task<Attempt::Outcome> perform(std::size_t place, std::size_t stop_after = SIZE_MAX) {
    Walk walk{run_, run_.store, run_.books, place};
    for (const ToolSpec& tool : run_.setup.tools) walk.tools.push_back(&tool);
    return Attempt::perform(std::move(walk), plans_[place], earlier_, stop_after);
  }

  Task<Attempt::Outcome> attempt(std::size_t place) {
    std::string reply;
    if (place == plans_.size()) reply = co_await ask_planner();
    std::optional<std::string> text = place == plans_.size() ? plan_in(reply) : plans_[place].text;
    plans_.resize(place + 1);
    if (std::optional<Fault> refusal = refusal_of(text, limits_)) {
      // A small model copies what it is shown as its last plan, so that must not be a plan that does nothing.
      const bool shown = !text && !reply.empty() && reply.size() <= limits_.plan_bytes / 16;
      plans_[place].text = shown ? reply : "(not shown)";
      Attempt::Outcome outcome{.fault = refusal};
      outcome.view.fail(*refusal, nullptr);
      co_return outcome;
    }
    plans_[place].text = std::move(*text);
    co_await run_.save();
    if (run_.setup.progress)
      run_.report(
          {{"event", "plan"}, {"attempt", place + 1}, {"text", text::escape_lines(plans_[place].text)}});
    co_return co_await perform(place);
  }

  /// Throws the failure if it was the last attempt's.
  void end(PlanRecord& plan, const Attempt::Outcome& outcome) {
    plan.ended = outcome.fault ? outcome.fault->status : Status::ok;
    plan.report = outcome.view.report();
    if (run_.course.lost() && !run_.past.progress.effects.empty()) {
      plan.report = plan.report + "\nBefore a restart, the turn had also started these calls:" +
                    tools_named(run_.past.progress.effects) + ".";
      assume_the_worst();
    }
    for (const std::string& tool : run_.books.ledger.interrupted)
      plan.report = plan.report + "\nA call of " + Advice::vouched(tool) +
                    " had started, and may or may not have gone through.";
    plan.grown = run_.store.grown();
    run_.course.end_plan();
    const std::size_t notes = run_.turn.notes.size();
    run_.take_notes(outcome.fault ? Run::Moment::between_plans : Run::Moment::in_a_plan);
    if (!outcome.fault) return;
    if (run_.setup.progress) {
      run_.report({{"event", "failure"},
                   {"status", name_of(outcome.fault->status)},
                   {"line", outcome.line},
                   {"text", describe(*outcome.fault, outcome.line)}});
    }
    const auto failed = [](const PlanRecord& one) { return one.ended != Status::ok; };
    const bool spent = static_cast<std::size_t>(std::ranges::count_if(plans_, failed)) >= limits_.attempts;
    if (run_.setup.has_planner && (!spent || run_.turn.notes.size() > notes)) return;
    failed_line = outcome.line;
    throw Fault(*outcome.fault);
  }

  /// With no journal: sets the variables of a plan that had given way to another, or notes that they are
  /// gone.
  Task<void> go_over(std::size_t place) {
    const PlanRecord saved = plans_[place];
    if (saved.ran && run_.course.lost()) {
      earlier_.push_back(
          JsonObject{{"plan", saved.text}, {"gone", static_cast<std::size_t>(run_.store.next_ticket())}});
      run_.store.issue(Value::gone());
    } else if (saved.ran) {
      const Attempt::Outcome outcome = co_await perform(place, saved.commands);
      if (outcome.answer || outcome.fault || plans_[place].commands != saved.commands) throw Diverged{};
    }
    if (!run_.course.lost()) run_.course.end_plan();
    // That the variables are gone tells that something read differently.
    if (saved.grown || (saved.ran && run_.course.lost())) assume_the_worst();
  }

  /// For what the planner knows of data whose labels were not saved.
  void assume_the_worst() {
    run_.store.touch(run_.session.origins.make_private("what-was-read-before-the-resume"));
    run_.store.reveal();
  }

  Task<std::string> ask_planner() {
    if (run_.course.retracing()) throw Diverged{};
    const std::string key =
        std::to_string(plans_.size()) + (plans_.empty() ? "" : name_of(*plans_.back().ended));
    while (true) {
      run_.take_notes(Run::Moment::between_plans);
      if (const Reply* kept = run_.journal.expect("plan", key))
        co_return std::string(std::get<Json>(*kept).as_string());
      co_await run_.save();
      if (!run_.session.record.notes.empty()) continue;
      if (!run_.setup.has_planner) fail(Status::model_failed, Advice("There is no planner to write a plan."));
      AskModel request{AskModel::Role::planner, planner_prompt(run_.session, run_.turn)};
      Reply reply;
      try {
        reply = co_await run_.channel.ask(std::move(request), Phase::planning);
      } catch (const Noted&) {
        continue;
      }
      if (const Failure* failure = std::get_if<Failure>(&reply))
        fail(Status::model_failed, Advice("The planner could not be asked."), failure->message);
      co_return std::string(std::get<Json>(run_.journal.add("plan", key, std::move(reply))).as_string());
    }
  }

  Run& run_;
  std::vector<PlanRecord>& plans_;
  const Limits& limits_;
  JsonArray earlier_;
};

/// Plays one run, and fills in the visit's result. Returns the packed answer, if there is one.
Task<std::optional<JsonObject>> play(Run& run) {
  Result& result = run.session.visit.result;
  Player player(run);
  std::optional<JsonObject> packed;
  try {
    const Value answer = co_await player.find_answer();
    present(run, answer, result);
    packed = pack(answer);
    (*packed)["links"] = run.books.links.copied_in(answer);
  } catch (const Fault& fault) {
    result.status = fault.status;
    result.text = describe(fault, player.failed_line);
  } catch (const std::exception& error) {
    result.status = Status::blocked;
    result.text = describe({Status::blocked, Advice("The turn can't go on."), error.what()}, 0);
  }
  const bool interrupted = result.status == Status::stopped || run.session.visit.cut_short;
  if (run.journal.replaying() && !interrupted) throw Diverged{};
  add_remarks(run, result);
  run.publish();
  co_return packed;
}

/// Replays the journal if it is this turn's, or else starts it anew from the state.
Task<std::optional<JsonObject>> play_from_best_footing(Session& session) {
  Journal& journal = session.journal;
  const std::string salt = session.record.last.turn.salt;
  std::map<std::string, Input> inputs = std::move(session.visit.given.inputs);
  std::deque<Journal::Entry> retraced;
  journal.rewind();
  const Reply* start = journal.take("turn", salt);
  for (auto footing = Course::Footing::retrace;;) {
    const bool replays = start != nullptr;
    if (!replays) {
      journal.clear(session.record.journal);
      start = &journal.add("turn", salt, Run::start_from(session, inputs, footing));
    }
    Run run(session, std::get<Json>(*start));
    // What was read and asked in vain need not be again.
    for (Journal::Entry& entry : retraced) {
      if (entry.kind == "reply") run.early.add(entry.key, session.channel.settled(std::move(entry.reply)));
    }
    try {
      co_return co_await play(run);
    } catch (const Diverged&) {
      for (const auto& [name, input] : std::get<Json>(*start).at("inputs").as_object())
        inputs[name] = {input.at(0), input.at(1)};
    }
    session.channel.close_all();
    session.visit.result = {.usage = session.visit.result.usage};
    start = nullptr;
    if (replays) continue;
    footing = Course::Footing::lost;
    retraced = journal.entries();
  }
}

}  // namespace

void conclude(Session& session, std::optional<JsonObject> packed) {
  Record& record = session.record;
  record.unfinished = false;
  record.last.turn.answered = packed.has_value();
  record.notes.clear();
  session.close_card();
  if (!packed) {
    // That there is no answer, and why, may depend on anything that the turn read.
    packed = pack(Value().under({.choosers = session.origins.make_private("unfinished-turn")}));
    (*packed)["links"] = JsonArray();
  }
  session.journal.add_answer(record.turns - 1, std::move(*packed),
                             record.turns - std::min(record.turns, turns_kept));
}

Task<void> play_turn(Session& session) {
  std::optional<JsonObject> packed = co_await play_from_best_footing(session);
  Session::Visit& visit = session.visit;
  Result& result = visit.result;
  session.channel.close_all();
  visit.ending = true;
  visit.stop_waiting = false;
  if (result.status == Status::stopped) {
    session.journal.add_stop();
    session.close_card();
  }
  const bool resumable = result.status >= Status::stopped || visit.cut_short;
  if (!resumable) conclude(session, std::move(packed));
  try {
    co_await session.save();
    if (!resumable) session.journal.clear(session.record.journal);
    co_await session.write_journal();
    if (session.guest_told == Session::Told::more) co_await session.drop_guest();
  } catch (const Fault& fault) {
    // The result stands. The saved state may be older, and is safe to resume.
    if (result.status != Status::blocked) result.text += "\n(" + describe(fault, 0) + ")";
  }
  session.channel.phase = resumable ? Phase::resumable : Phase::finished;
  session.channel.open(Done{std::move(result)}, {});
}

}  // namespace coatcheck
