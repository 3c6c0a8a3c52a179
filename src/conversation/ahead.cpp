// Walking ahead of the real walk, on forks of its store and books. All that comes of it is requests that the
// gate lets out early, and a list of calls for a card. The real walk judges each call again when it comes to
// it.

#include "conversation/attempt.hpp"

namespace coatcheck {
namespace {

constexpr std::size_t most_commands = 20'000;
constexpr std::size_t calls_in_a_look = 500;
constexpr std::int64_t longest_look_ms = 60'000;
constexpr std::size_t opened_by_a_scout = 64;
constexpr std::size_t calls_by_a_scout = 4 * opened_by_a_scout;

}  // namespace

Task<std::vector<Walk::Foreseen>> Attempt::walk_ahead(Walk::Pace pace) {
  const bool looks = pace == Walk::Pace::look;
  // Where each call needs the one before, scouts find nothing, and are sent less often.
  constexpr std::size_t always = 4;
  constexpr std::size_t then_every = 16;
  if (!looks) ++fruitless_;
  if (!looks && fruitless_ > always && fruitless_ % then_every != 0) co_return std::vector<Walk::Foreseen>();

  Store store = store_.fork();
  std::optional<Books> books;  // A scout changes none.
  if (looks) books = walk_.books;
  Attempt fork({.run = run_,
                .store = store,
                .books = looks ? *books : walk_.books,
                .plan = walk_.plan,
                .tools = walk_.tools,
                .documents = walk_.documents,
                .pace = pace,
                .passed = walk_.passed,
                .looks_past_effects = looks || !walk_.real(),
                .read_too_soon = walk_.read_too_soon},
               guest_, place_);
  const auto now = [&] { return looks && run_.setup.stopwatch ? run_.setup.stopwatch() : 0; };
  const std::int64_t deadline = now() + longest_look_ms;
  const auto within_bounds = [&] {
    const Place& there = fork.place_;
    const std::size_t calls = there.tool_calls + there.questions - place_.tool_calls - place_.questions;
    if (there.done - place_.done >= most_commands) return false;
    return looks ? calls < calls_in_a_look && now() < deadline
                 : calls < calls_by_a_scout && fork.walk_.opened < opened_by_a_scout;
  };
  try {
    while (!fork.answer_ && within_bounds()) co_await fork.advance();
  } catch (const Fault& fault) {
    // Any other failure is the real walk's to meet, in its turn.
    if (fault.status == Status::stopped) throw;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): and so is a malformed message.
  }
  if (!looks && fork.walk_.opened > 0) fruitless_ = 0;
  co_return std::move(fork.walk_.foreseen);
}

bool Attempt::can_go_without(const JsonArray& command) const {
  constexpr std::size_t writes = 6;
  switch (step_->op) {
    case Op::get:
    case Op::extract:
      return !walk_.real();
    case Op::run:
      return walk_.pace == Walk::Pace::scout;
    case Op::compute:  // A card must not list calls that were worked out from an object as it no longer is.
      return walk_.pace == Walk::Pace::scout || (!walk_.real() && command.at(writes) != true);
    default:
      return false;
  }
}

}  // namespace coatcheck
