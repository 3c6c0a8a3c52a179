#pragma once

#include <optional>
#include <unordered_map>

#include "monitor/guest.hpp"
#include "prompts/planner_view.hpp"

namespace coatcheck {

/// How one run of a plan went.
struct Outcome {
  std::optional<Value> answer;  ///< The plan returned.
  std::optional<Fault> fault;   ///< It failed. With neither, a note or `stop_after` stopped it.
  std::size_t line = 0;         ///< Where it failed, or 0.
  PlannerView view;
};

/// The outcome of a model's reply that gives no plan to run, if it does not.
[[nodiscard]] std::optional<Outcome> refusal_of(const std::optional<std::string>& plan, const Limits& limits);

/// One run of one plan: carries out the commands of a guest that may send anything.
class Attempt {
 public:
  /// `earlier` is what the guest replays, to which this attempt adds itself. `plan` is kept up to date.
  static Task<Outcome> perform(Walk walk, PlanRecord& plan, JsonArray& earlier,
                               std::size_t stop_after = SIZE_MAX);

 private:
  Attempt(Walk walk, Guest& guest, Place place);

  Task<void> start(PlanRecord& plan, const JsonArray& earlier);
  Task<void> advance();
  Task<void> walk_ahead(Escort& escort);
  Task<void> carry_out(const JsonArray& command);
  Task<Value> evaluate(const JsonArray& command, bool in_try);
  Task<Value> get(const JsonArray& command);
  Task<Value> call(const JsonArray& command);
  Task<Value> answer(Value value);
  Value tell(const JsonArray& command);
  Value global();
  [[noreturn]] void rethrow(const Value& thrown);
  Value build(const Json& operands);
  Value literal(const Json& written);
  Value operand(const Json& operand);

  Walk walk_;
  const Limits& limits_;
  Store& store_;
  Guest& guest_;
  Place place_;
  PlannerView view_;
  std::optional<Step> step_;  ///< The command under way.
  std::size_t refused_line_ = 0;
  std::optional<Value> answer_;
  JsonArray replies_;                              ///< All that it has told the guest.
  std::unordered_map<const void*, Fault> caught_;  ///< By the identity of the error.
};

}  // namespace coatcheck
