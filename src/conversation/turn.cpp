// The order of a turn:
//  1. A plan runs. An answer ends the turn, as do a no, a block, a stop, parking and a model's failure.
//  2. After any other failure, or a note, the planner writes the next plan. The context stays.
// A resume does the same from the start, with the journal's replies. If there is none or it does not fit, the
// turn is retraced from the state; and if that fails too, it has lost track.

#include "conversation/turn.hpp"

#include <algorithm>

#include "conversation/walker.hpp"
#include "conversation/wording.hpp"
#include "monitor/packing.hpp"
#include "prompts/prompts.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

class Player {
 public:
  explicit Player(Run& run) : run_(run), monitor_(run.monitor), turn_(monitor_.turn()) {}

  Task<Value> find_answer() {
    while (monitor_.plan() != nullptr && monitor_.plan()->ended) co_await go_over();
    while (true) {
      const Outcome outcome = co_await attempt();
      if (run_.course.retracing()) throw Diverged{};
      if (outcome.answer) {
        run_.heed_no();
        if (!run_.course.unaccounted().empty()) {
          fail(Status::result_gone, Advice("The turn was resumed without its journal, and took another "
                                           "course. Check what these earlier calls did:") +
                                        tools_named(run_.course.unaccounted()) + ".");
        }
        co_return *outcome.answer;
      }
      end(outcome);
    }
  }

  std::size_t failed_line = 0;

 private:
  Task<Outcome> perform() {
    Walker walker(run_, run_.doubts);
    co_return co_await monitor_.perform(walker);
  }

  Task<Outcome> attempt() {
    const Receipt* reply = nullptr;
    if (monitor_.plan() == nullptr) reply = co_await ask_planner();
    if (std::optional<Outcome> refusal = monitor_.take_plan(reply)) co_return std::move(*refusal);
    co_await run_.save();
    if (run_.setup.progress)
      run_.report({{"event", "plan"},
                   {"attempt", turn_.plans.size()},
                   {"text", text::escape_lines(monitor_.plan()->text)}});
    co_return co_await perform();
  }

  /// Throws the failure if it was the last attempt's.
  void end(const Outcome& outcome) {
    monitor_.end_plan(outcome, run_.doubts.ledger.interrupted, run_.course.lost());
    run_.course.end_plan();
    const std::size_t notes = turn_.notes.size();
    run_.take_notes(outcome.fault ? Run::Moment::between_plans : Run::Moment::in_a_plan);
    if (!outcome.fault) return;
    if (run_.setup.progress) {
      run_.report({{"event", "failure"},
                   {"status", name_of(outcome.fault->status)},
                   {"line", outcome.line},
                   {"text", describe(*outcome.fault, outcome.line)}});
    }
    const auto failed = [](const PlanRecord& one) { return one.ended != Status::ok; };
    const bool spent =
        static_cast<std::size_t>(std::ranges::count_if(turn_.plans, failed)) >= run_.setup.limits.attempts;
    if (run_.setup.has_planner && (!spent || turn_.notes.size() > notes)) return;
    failed_line = outcome.line;
    throw Fault(*outcome.fault);
  }

  /// With no journal: sets the variables of a plan that had given way to another, unless track is lost.
  Task<void> go_over() {
    const PlanRecord& plan = *monitor_.plan();
    if (plan.ran && !run_.course.lost()) {
      const std::size_t commands = plan.commands;
      const Outcome outcome = co_await perform();
      if (outcome.answer || outcome.fault || plan.commands != commands) throw Diverged{};
    }
    if (!run_.course.lost()) run_.course.end_plan();
    monitor_.pass_plan();
  }

  Task<const Receipt*> ask_planner() {
    if (run_.course.retracing()) throw Diverged{};
    const Session& session = run_.session;
    const std::string key = monitor_.plan_key();
    while (true) {
      run_.take_notes(Run::Moment::between_plans);
      if (const Receipt* kept = run_.journal.expect("plan", key)) co_return kept;
      co_await run_.save();
      if (!session.record.notes.empty()) continue;
      if (!run_.setup.has_planner) fail(Status::model_failed, Advice("There is no planner to write a plan."));
      AskModel request{AskModel::Role::planner,
                       planner_prompt(run_.setup, session.permits, session.record, turn_), key};
      Receipt came;
      try {
        came = co_await run_.channel.ask(std::move(request), Phase::planning);
      } catch (const Noted&) {
        continue;
      }
      if (const Failure* failure = std::get_if<Failure>(&came.reply))
        fail(Status::model_failed, Advice("The planner could not be asked."), failure->message);
      co_return &run_.journal.add(std::move(came));
    }
  }

  Run& run_;
  Monitor& monitor_;
  const TurnRecord& turn_;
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
    (*packed)["links"] = run.doubts.links.copied_in(answer);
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
  std::deque<Receipt> retraced;
  journal.rewind();
  const Receipt* start = journal.take("turn", salt);
  for (bool lost = false;;) {
    const bool replays = start != nullptr;
    if (!replays) {
      journal.clear(session.record.journal);
      start = &journal.add(Monitor::start_from(session.record, inputs, lost));
    }
    Run run(session, *start);
    // What was read and asked in vain need not be again.
    for (Receipt& entry : retraced) {
      const std::string key = entry.key;
      if (entry.kind == "reply") run.early.add(key, session.channel.settled(std::move(entry)));
    }
    try {
      co_return co_await play(run);
    } catch (const Diverged&) {
      for (const auto& [name, input] : std::get<Json>(start->reply).at("inputs").as_object())
        inputs[name] = {input.at(0), input.at(1)};
    }
    session.channel.close_all();
    session.visit.result = {.usage = session.visit.result.usage};
    start = nullptr;
    if (replays) continue;
    lost = true;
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
    packed = pack_none(session.origins);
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
