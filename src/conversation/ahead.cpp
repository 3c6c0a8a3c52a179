// Walking ahead of the real walk, on forks of its store and books. All that comes of it is requests that the
// gate lets out early, and a list of calls for a card. The real walk judges each call again when it comes to
// it.

#include "conversation/walker.hpp"

namespace coatcheck {
namespace {

constexpr std::size_t most_commands = 20'000;
constexpr std::size_t calls_in_a_look = 500;
constexpr std::int64_t longest_look_ms = 60'000;
constexpr std::size_t opened_by_a_scout = 64;
constexpr std::size_t calls_by_a_scout = 4 * opened_by_a_scout;
constexpr std::size_t scout_ms = 250;  // For one computation. The real walk waits for a scout.

}  // namespace

Task<std::vector<Walker::Foreseen>> Walker::look(const Ahead& ahead) {
  Doubts copy = doubts;
  Walker looker(run, copy, Pace::look);
  co_await walk_on(looker, ahead);
  co_return std::move(looker.foreseen);
}

Task<void> Walker::scout(const Ahead& ahead) {
  // Where each call needs the one before, scouts find nothing, and are sent less often.
  constexpr std::size_t always = 4;
  constexpr std::size_t then_every = 16;
  ++fruitless_;
  if (fruitless_ > always && fruitless_ % then_every != 0) co_return;
  Walker scout(run, doubts, Pace::scout);  // It changes no doubts.
  co_await walk_on(scout, ahead);
  if (scout.opened_ > 0) fruitless_ = 0;
}

Task<void> Walker::walk_on(Walker& further, const Ahead& ahead) const {
  further.passed_ = passed_;
  further.looks_past_effects = further.pace == Pace::look || !real();
  further.read_too_soon = read_too_soon;
  return ahead(further);
}

bool Walker::within_bounds(const Place& place) {
  const bool looks = pace == Pace::look;
  if (!start_) start_ = {place.done, place.tool_calls + place.questions, looks ? now() : 0};
  const std::size_t calls = place.tool_calls + place.questions - start_->calls;
  if (place.done - start_->done >= most_commands) return false;
  return looks ? calls < calls_in_a_look && now() - start_->ms < longest_look_ms
               : calls < calls_by_a_scout && opened_ < opened_by_a_scout;
}

std::size_t Walker::time_to_compute() const {
  const std::size_t allowed = run.setup.limits.compute_ms;
  return pace == Pace::scout ? std::min(allowed, scout_ms) : allowed;
}

bool Walker::goes_without(Op op, const JsonArray& command) const {
  constexpr std::size_t writes = 6;
  if (op == Op::get || op == Op::extract) return true;
  // A card must not list calls that were worked out from an object as it no longer is.
  if (op == Op::compute) return pace == Pace::scout || command.at(writes) != true;
  return op == Op::run && pace == Pace::scout;
}

// Guessing no longer pays once it has often been wrong.
void Walker::before_guess(const Guest& guest) {
  constexpr std::size_t often = 3;
  if (pace == Pace::scout && guest.restarts() >= often) fail(Status::result_gone, {});
}

void Walker::before_call(const ToolSpec& tool) {
  skipped = false;
  past_effect |= may_be_effect;
  // Until its arguments are known, any call of a tool with several contracts may be an effect.
  may_be_effect = tool.contract.is_effect() || !tool.contract.when.empty();
}

}  // namespace coatcheck
