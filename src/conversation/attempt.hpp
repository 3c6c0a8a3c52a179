#pragma once

#include <optional>
#include <unordered_map>

#include "conversation/foresight.hpp"
#include "kernel/planner_view.hpp"

namespace coatcheck {

/// Why a model's reply gives no plan to run, if it does not.
[[nodiscard]] std::optional<Fault> refusal_of(const std::optional<std::string>& plan, const Limits& limits);

/// One run of one plan: carries out the commands of a guest that may send anything.
class Attempt {
 public:
  struct Outcome {
    std::optional<Value> answer;  ///< The plan returned.
    std::optional<Fault> fault;   ///< It failed. With neither, a note or `stop_after` stopped it.
    std::size_t line = 0;         ///< Where it failed, or 0.
    PlannerView view;
  };

  /// `earlier` is what the guest replays, to which this attempt adds itself. `plan` is kept up to date.
  static Task<Outcome> perform(Walk walk, PlanRecord& plan, JsonArray& earlier,
                               std::size_t stop_after = SIZE_MAX);

 private:
  /// How far a walk has come.
  struct Place {
    std::size_t round = 0;
    std::shared_ptr<const JsonObject> batch;
    std::size_t index = 0;
    JsonArray replies;  ///< To this batch.
    std::size_t done = 0;
    std::size_t tool_calls = 0;
    std::size_t questions = 0;
  };

  Attempt(Walk walk, Guest& guest, Place place);

  Task<void> start(PlanRecord& plan, const JsonArray& earlier);
  void refuse(const Json& refusal);
  Task<void> advance();
  Task<std::vector<Walk::Foreseen>> walk_ahead(Walk::Pace pace);
  [[nodiscard]] bool can_go_without(const JsonArray& command) const;
  Task<void> carry_out(const JsonArray& command);
  Task<Value> evaluate(const JsonArray& command, bool in_try);
  Task<Value> get(const JsonArray& command);
  Task<Value> call(const JsonArray& command);
  Task<Value> answer(Value value);
  Value tell(const JsonArray& command);
  Value global();
  [[noreturn]] void rethrow(const Value& thrown);
  Value operand(const Json& operand);
  void report(const Value& result);

  Walk walk_;
  Run& run_;
  Store& store_;
  Guest& guest_;
  Place place_;
  Foresight foresight_;
  PlannerView view_;
  std::optional<Step> step_;  ///< The command under way.
  bool skipped_ = false;
  std::size_t refused_line_ = 0;
  std::optional<Value> answer_;
  JsonArray replies_;                              ///< All that the real walk has told the guest.
  std::unordered_map<const void*, Fault> caught_;  ///< By the identity of the error.
  std::size_t fruitless_ = 0;                      ///< Chances to scout since one opened anything.
};

}  // namespace coatcheck
