#pragma once

#include "conversation/foresight.hpp"
#include "conversation/run.hpp"
#include "monitor/gate.hpp"

namespace coatcheck {

/// The escort of a walk. It decides when things are asked, and keeps the journal.
class Walker final : public Escort {
 public:
  enum class Pace : std::uint8_t {
    real,
    look,  ///< Before a card, to find the later calls that would raise one. It waits for reads and questions.
    scout,  ///< To open the reads and questions that can run side by side. It waits for none.
  };
  /// A later call that would raise a card.
  struct Foreseen {
    Card card;
    std::string key;
    std::string binding;
  };

  Walker(Run& within, Doubts& kept, Pace at = Pace::real) : run(within), doubts(kept), pace(at) {}

  [[nodiscard]] bool real() const { return pace == Pace::real; }
  /// The call at hand, and then the later ones that would raise a card.
  Task<std::vector<Foreseen>> look(const Ahead& ahead);
  /// The reply: from the journal, from a request that was opened early, or from a new one. It is null for a
  /// scout that would have to wait. A model's failure ends the turn.
  Task<const Receipt*> obtain(const std::string& key, const std::function<Request()>& request,
                              Channel::Lane lane, const Ahead* ahead);
  /// What one of the contract's functions returns. If it fails, the turn ends as `BLOCKED`.
  Task<Json> ask_function(const Call& call, Question question);

  Task<JsonObject> ask_worker(AskWorker::Role role, std::string message, std::size_t round) override;
  Task<void> drop_guest() override { return run.session.drop_guest(); }
  Task<void> save() override { return run.save(); }
  Task<const Receipt*> ask_model(const AskModel& question, const Ahead* ahead) override;
  Task<Receipt> ask_contract(const Call& call, const std::string& key,
                             const std::vector<Question>& questions) override;
  Task<void> conduct(Gate& gate) override;
  void before_command(const Place& place) override;
  Task<void> before_batch(Guest& guest, const Place& place) override;
  [[nodiscard]] std::size_t time_to_compute() const override;
  [[nodiscard]] bool goes_without(Op op, const JsonArray& command) const override;
  void before_guess(const Guest& guest) override;
  void before_call(const ToolSpec& tool) override;
  void after_command(const Step& step, const Value& result, bool by_delegate) override;
  void heard(const Json& from_model) override;
  void delegate_wrote(const std::string& plan, std::size_t attempt) override;
  void plan_gave_way() override { run.early.keep_answers(); }

  Run& run;
  Doubts& doubts;
  const Pace pace;
  bool skipped =
      false;  ///< The last call was: by the user, or because a resume with no journal found it made.

  // For a walk ahead.
  bool looks_past_effects = false;  ///< It reads what a card needs, though an effect may yet change that.
  /// It has done so. If it then comes to the same question or call again, it is in a loop that an effect
  /// would end.
  bool read_too_soon = false;
  bool past_effect = false;    ///< Not counting the call under way.
  bool may_be_effect = false;  ///< The call under way is one, or never came to its gate and might have been.
  std::vector<Foreseen> foreseen;

 private:
  Task<void> scout(const Ahead& ahead);
  Task<void> walk_on(Walker& further, const Ahead& ahead) const;
  [[nodiscard]] bool within_bounds(const Place& place);
  [[nodiscard]] std::int64_t now() const { return run.setup.stopwatch ? run.setup.stopwatch() : 0; }

  std::map<std::size_t, Foresight> foresight_;  ///< By plan.
  std::size_t fruitless_ = 0;                   ///< Chances to scout since one opened anything.

  // For a walk ahead.
  struct Start {
    std::size_t done;
    std::size_t calls;
    std::int64_t ms;
  };
  std::optional<Start> start_;
  std::map<std::string, std::size_t> passed_;  ///< How many early requests with each key are behind it.
  std::size_t opened_ = 0;
};

}  // namespace coatcheck
