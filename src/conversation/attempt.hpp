#pragma once

#include <optional>
#include <unordered_map>

#include "conversation/session.hpp"
#include "kernel/planner_view.hpp"

namespace coatcheck {

/// One run of one plan: carries out the commands of a guest that may send anything.
class Attempt {
 public:
  struct Outcome {
    std::optional<Value> answer;  ///< The plan returned.
    std::optional<Fault> fault;   ///< It failed. With neither, a note or a rebuild's end stopped it.
    std::size_t line = 0;         ///< Where it failed, or 0.
    bool strayed = false;         ///< A rebuild left the plan's saved path, so all variables are gone.
    PlannerView view;
  };

  /// `earlier` is what the guest replays, to which this attempt adds itself. `plan` is kept up to date.
  Attempt(Run& run, PlanRecord& plan, JsonArray& earlier)
      : run_(run), store_(run.store), plan_(plan), earlier_(earlier) {}

  /// Throws only a `Fault` that ends the turn. A rebuild goes as far as the plan went before.
  Task<Outcome> perform();

 private:
  Task<void> follow();
  Task<JsonArray> start_guest();
  [[nodiscard]] bool pass_mark();
  void refuse(const Json& refusal);
  Task<void> carry_out(const JsonArray& command);
  Task<Value> evaluate(const JsonArray& command, bool in_try);
  Task<Value> get(const JsonArray& command);
  Task<Value> call(const JsonArray& command);
  Value tell(const JsonArray& command);
  Value global();
  [[noreturn]] void rethrow(const Value& thrown);
  Value operand(const Json& operand);
  void report(const Value& result);

  Run& run_;
  Store& store_;
  PlanRecord& plan_;
  JsonArray& earlier_;
  PlannerView view_;
  std::optional<Step> step_;  ///< The command under way.
  bool skipped_ = false;
  std::size_t refused_line_ = 0;
  std::optional<Value> answer_;
  JsonArray replies_;
  std::string trail_;  ///< The last mark, then each command's place and reply since.
  std::size_t marks_passed_ = 0;
  std::unordered_map<const void*, Fault> caught_;  ///< By the identity of the error.
  std::size_t done_ = 0;
  std::size_t tool_calls_ = 0;
  std::size_t questions_ = 0;
};

}  // namespace coatcheck
