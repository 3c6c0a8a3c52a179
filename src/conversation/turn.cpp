// The order of a turn:
//  1. On a resume, the attempts that had ended are rebuilt. They start no effect, and keep to their path.
//  2. A plan runs. An answer ends the turn, as do a no, a block, a stop and a model's failure.
//  3. After any other failure, or a note, the planner writes the next plan. The context stays.
// The record is saved before each plan runs, around each effect, and at the end.

#include "conversation/turn.hpp"

#include <algorithm>
#include <set>

#include "conversation/attempt.hpp"
#include "conversation/prompts.hpp"
#include "conversation/replies.hpp"
#include "url/answer.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

/// A fault in words for the user. Its detail may be an outsider's text, so no link in it stays.
std::string describe(const Fault& fault, std::size_t line) {
  constexpr std::size_t longest_detail = 2000;
  std::string text = fault.advice.text();
  // In these, the first sentence says what happened, and the rest is for the planner.
  const bool ran = fault.status == Status::compute_failed || fault.status == Status::tool_failed ||
                   fault.status == Status::reader_no_answer;
  if (const std::size_t end = text.find(". "); ran && end != std::string::npos) text.resize(end + 1);
  if (line > 0 && !text.starts_with("Line ")) text = "Line " + std::to_string(line) + ": " + text;
  if (!fault.detail.empty()) text += " " + unpadded(std::string_view(fault.detail).substr(0, longest_detail));
  // The cause of a model's failure is the host's own text, and often names the server's address.
  return url::safe_text(text, [&](std::string_view /*url*/) { return fault.status == Status::model_failed; });
}

Advice tell_of(const std::vector<const Ledger::Entry*>& unmet) {
  std::set<std::string> tools;
  for (const Ledger::Entry* entry : unmet) tools.insert(entry->tool);
  Advice text("Before the resume, it had also made or started calls of");
  for (const std::string& tool : tools) text = text + " " + Advice::vouched(tool);
  return text + ".";
}

class Player {
 public:
  explicit Player(Run& run) : run_(run), turn_(run.turn), limits_(run.setup.limits) {}

  Task<Value> find_answer(std::optional<std::string> first_plan) {
    co_await rebuild();
    while (true) {
      if (first_plan) {
        add_plan(std::exchange(first_plan, std::nullopt));
      } else if (turn_.plans.empty() || turn_.plans.back().ended) {
        co_await ask_planner();
      }
      PlanRecord& plan = turn_.plans.back();
      Attempt::Outcome outcome;
      if (plan.ended) {  // `add_plan` refused it.
        outcome.fault = refusal_;
        outcome.view.fail(refusal_, nullptr);
      } else {
        co_await run_.save();
        announce(plan);
        run_.ledger.begin_run(plan.first_entry);
        Attempt attempt(run_, plan, earlier_);
        outcome = co_await attempt.perform();
      }
      if (outcome.answer) {
        check_all_met();
        co_return *outcome.answer;
      }
      plan.ended = outcome.fault ? outcome.fault->status : Status::ok;
      plan.report = report_of(plan, outcome);
      plan.grown = run_.store.grown();
      if (!outcome.fault) continue;
      run_.ledger.note_failure();
      if (run_.setup.progress) {
        run_.channel.events.push_back({{"event", "failure"},
                                       {"status", name_of(outcome.fault->status)},
                                       {"line", outcome.line},
                                       {"text", describe(*outcome.fault, outcome.line)}});
      }
      if (failures() >= limits_.attempts && !run_.note_waiting) {
        failed_line = outcome.line;
        throw Fault(*outcome.fault);
      }
    }
  }

  std::size_t failed_line = 0;

 private:
  [[nodiscard]] std::size_t failures() const {
    return std::ranges::count_if(
        turn_.plans, [](const PlanRecord& plan) { return plan.ended && *plan.ended != Status::ok; });
  }

  void check_all_met() {
    const std::vector<const Ledger::Entry*> unmet = run_.ledger.unmet(0);
    if (unmet.empty()) return;
    fail(Status::result_gone, Advice("After the resume, the turn took another course. ") + tell_of(unmet) +
                                  " Check how far it got.");
  }

  Advice report_of(const PlanRecord& plan, const Attempt::Outcome& outcome) {
    const std::vector<const Ledger::Entry*> unmet = run_.ledger.unmet(plan.first_entry);
    if (unmet.empty()) return outcome.view.report();
    if (std::ranges::any_of(unmet, &Ledger::Entry::marked)) assume_the_worst();
    return outcome.view.report() + "\n" + tell_of(unmet) +
           " If you repeat one, it is skipped or the user is asked.";
  }

  /// For what the planner knows of data whose labels are not saved.
  void assume_the_worst() {
    run_.store.touch(run_.session.origins.make_private("what-was-read-before-the-resume"));
    run_.store.reveal();
  }

  Task<void> rebuild() {
    if (turn_.plans.empty()) co_return;
    PlanRecord& last = turn_.plans.back();
    const bool noted = !turn_.notes.empty() && turn_.notes.back().after_plans == turn_.plans.size();
    if (noted && !last.ended) last.ended = Status::ok;
    run_.rebuilding = true;
    for (PlanRecord& plan : turn_.plans) {
      if (!plan.ended) break;
      Attempt::Outcome outcome;
      const bool reported = !plan.report.text().empty();  // Not if a stop came together with its note.
      run_.ledger.begin_rebuild(reported ? SIZE_MAX : plan.first_entry);
      if (plan.ran) {
        Attempt attempt(run_, plan, earlier_);
        outcome = co_await attempt.perform();
      }
      if (!reported) plan.report = report_of(plan, outcome);
      plan.strayed = outcome.strayed;
      if (plan.grown) assume_the_worst();
      plan.grown = run_.store.grown();  // The planner is told how this run of it went.
    }
    run_.rebuilding = false;
    if (!last.ended) last = {.text = last.text, .grown = run_.store.grown(), .first_entry = last.first_entry};
  }

  Task<void> ask_planner() {
    while (true) {
      run_.note_waiting = false;
      co_await run_.save();
      if (run_.note_waiting) continue;
      Prompt prompt{planner_instructions(run_.setup),
                    planner_messages(run_.setup, run_.session.record.turns)};
      run_.channel.open(AskModel{AskModel::Role::planner, std::move(prompt)});
      Reply reply;
      try {
        reply = co_await run_.channel;
      } catch (const Noted&) {
        continue;
      }
      if (const Failure* failure = std::get_if<Failure>(&reply)) {
        fail(Status::model_failed, Advice("The planner could not be asked."), failure->message);
      }
      const std::string_view said = std::get<Json>(reply).as_string();
      add_plan(plan_in(said), said);
      co_return;
    }
  }

  void add_plan(std::optional<std::string> text, std::string_view reply = {}) {
    if (text && text->size() <= limits_.plan_bytes) {
      turn_.plans.push_back(
          {.text = std::move(*text), .grown = run_.store.grown(), .first_entry = run_.ledger.size()});
      return;
    }
    refusal_ = text ? limit_fault("plan_bytes", limits_.plan_bytes)
                    : Fault{Status::plan_syntax,
                            Advice("The planner's reply must have exactly one ```js code block.")};
    // A small model copies what it is shown as its last plan, so that must not be a plan that does nothing.
    const bool shown = !text && !reply.empty() && reply.size() <= limits_.plan_bytes / 16;
    turn_.plans.push_back({.text = std::string(shown ? reply : "(not shown)"),
                           .ended = refusal_.status,
                           .first_entry = run_.ledger.size()});
  }

  void announce(const PlanRecord& plan) {
    if (!run_.setup.progress) return;
    run_.channel.events.push_back(
        {{"event", "plan"}, {"attempt", turn_.plans.size()}, {"text", text::escape_lines(plan.text)}});
  }

  Run& run_;
  TurnRecord& turn_;
  const Limits& limits_;
  JsonArray earlier_;
  Fault refusal_{};
};

Result present(Run& run, const Value& answer) {
  const Label label = answer.whole_label();
  Result result{Status::ok, answer.to_json(), save_label(label)};
  const auto may_stay = [&](std::string_view url) { return run.links.classify(url) != url::Class::composed; };
  const std::string shown = answer.nullish() ? "Done." : display(result.answer);
  result.text = label.trusted() ? url::safe_text(shown) : url::safe_text(shown, may_stay);
  return result;
}

}  // namespace

Task<void> play_turn(Run& run, std::optional<std::string> first_plan) {
  Session& session = run.session;
  Player player(run);
  Value answer;
  Result result;
  try {
    answer = co_await player.find_answer(std::move(first_plan));
    answer = answer.under({.choosers = run.store.context()});
    result = present(run, answer);
  } catch (const Fault& fault) {
    result = {.status = fault.status, .text = describe(fault, player.failed_line)};
  } catch (const std::exception& error) {
    result = {.status = Status::blocked,
              .text = describe({Status::blocked, Advice("The turn can't go on."), error.what()}, 0)};
  }
  // That there is no answer, and why, may depend on anything that the turn read.
  if (result.status != Status::ok)
    answer = Value().under({.choosers = session.origins.make_private("unfinished-turn")});
  session.answers.push_back(answer);

  run.ending = true;
  run.stop_waiting = false;
  session.record.unfinished =
      result.status == Status::stopped || result.status == Status::model_failed || run.save_failed;
  session.record.ledger = session.record.unfinished ? run.ledger.entries() : std::vector<Ledger::Entry>();
  if (!session.record.unfinished) session.inputs.clear();
  std::ranges::move(run.links.sources_of(answer.whole_label().origins()),
                    std::back_inserter(session.answer_sources));

  try {
    co_await run.save();
  } catch (const Fault& fault) {
    // The turn is over and its result stands. The state on disk is older, and safe to resume.
    if (result.status != Status::blocked) result.text += "\n(" + describe(fault, 0) + ")";
  }
  run.channel.open(Done{std::move(result)});
}

}  // namespace coatcheck
