#pragma once

#include "monitor/attempt.hpp"

namespace coatcheck {

/// One pass through a turn. It runs the plans in order over one context, so no plan runs with less context
/// than its planner had.
class Monitor {
 public:
  /// What a pass needs in order to start from where `record` stands. It is the first entry of the journal.
  [[nodiscard]] static Receipt start_from(const Record& record, const std::map<std::string, Input>& inputs,
                                          bool lost);
  /// `answers` are those of earlier turns, packed, by number.
  Monitor(Ground& ground, const Record& record, const Receipt& start,
          const std::map<std::size_t, Json>& answers);

  /// What it started from.
  [[nodiscard]] const Standing& past() const { return past_; }
  [[nodiscard]] const TurnRecord& turn() const { return scene_.turn; }
  [[nodiscard]] const User& user() const { return scene_.user; }
  [[nodiscard]] const Value& inputs() const { return scene_.inputs; }
  /// Puts what is spent into `last`, and if `caught_up` the turn too.
  void publish(Standing& last, bool caught_up);
  /// Makes a note the user's words.
  void take_note(const Receipt& note);

  /// The plan that is next, or null if the planner must write it.
  [[nodiscard]] const PlanRecord* plan() const {
    return next_ < turn().plans.size() ? &turn().plans[next_] : nullptr;
  }
  /// Stands for the question to the planner.
  [[nodiscard]] std::string plan_key() const;
  /// Takes the planner's `reply` as the next plan, or with null checks the one that there is. Returns any
  /// refusal.
  std::optional<Outcome> take_plan(const Receipt* reply);
  /// Runs that plan. One that had given way before a resume runs only as far as it had.
  Task<Outcome> perform(Escort& escort);
  /// Goes on to the next plan, and keeps what the planner is told of this one. `cut_short` are the tools
  /// whose calls got no reply. If the turn has `lost` track, the planner also hears what had been started
  /// before.
  void end_plan(const Outcome& outcome, const std::set<std::string>& cut_short, bool lost);
  /// The same for a plan that had given way before a resume. Unless it was run again, its variables are gone.
  void pass_plan();

 private:
  void hear(const TurnRecord& from, const std::string& words);
  void assume_the_worst();

  const Standing past_;
  Scene scene_;
  Store store_;
  Books books_;
  JsonArray earlier_;  ///< The attempts so far, for the guest.
  std::size_t next_ = 0;
  bool performed_ = false;  ///< The next plan has run.
};

}  // namespace coatcheck
