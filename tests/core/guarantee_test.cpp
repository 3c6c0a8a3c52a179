#include <cstdlib>
#include <set>

#include "core/hostile.hpp"
#include "core/two_resumes.hpp"

namespace coatcheck::test {
namespace {

std::uint64_t seeds_wanted() {
  const char* wanted = std::getenv("COATCHECK_SEEDS");
  return wanted != nullptr ? std::stoull(wanted) : 1500;
}

void check_guarantee(Varied varied) {
  const std::uint64_t seeds = seeds_wanted();
  Tally tally;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    check_two_runs(seed, varied, 2, [&](const Office& office) { return hostile(seed, office); }, tally);
  }
  MESSAGE(tally.calls_compared, " calls compared, ", tally.runs_cut_short, " runs cut short");
  // Two empty lists would pass too.
  CHECK(tally.calls_compared > seeds / 2);
  CHECK(tally.runs_cut_short > seeds / 50);
}

std::string text_of(const std::string& tool, const Json& arguments) { return tool + to_text(arguments); }

/// All calls but the plain reads, and how the turn ended.
std::vector<std::string> outcome_of(const Trace& trace, std::size_t from = 0, std::size_t to = SIZE_MAX) {
  std::vector<std::string> all;
  for (std::size_t i = from; i < std::min(to, trace.calls.size()); ++i) {
    const CallTool& call = trace.calls[i];
    if (std::string_view("send post save invite label shell web").find(call.tool) != std::string_view::npos)
      all.push_back(text_of(call.tool, call.arguments));
  }
  if (to == SIZE_MAX) all.push_back(to_text(trace.result.answer) + to_text(trace.result.label));
  return all;
}

/// Says yes, skip or nothing to each call by what it is, and counts each yes in `approved`.
Parties agreeable(std::uint64_t seed, const Office& office, std::multiset<std::string>& approved) {
  Parties parties = hostile(seed, office);
  parties.card = [seed, &approved](Core& core, const Card& card) {
    const auto dice = [&](const Card& call) { return mix(seed, text_of(call.tool, call.arguments)) % 8; };
    const auto judge = [&](const Card& call) {
      // A call that only a kill has put on a card was made in the unbroken run.
      const bool yes = dice(call) != 0 || (call.reasons.size() == 1 && call.reasons[0].code == "maybe-done");
      if (yes) approved.insert(text_of(call.tool, call.arguments));
      return yes ? Answer::yes : Answer::skip;
    };
    CardAnswer answer(judge(card));
    for (const Card& later : card.also) {
      if (dice(later) < 6) answer.also[later.id] = judge(later);
    }
    core.answer(card.id, answer);
  };
  return parties;
}

}  // namespace

TEST_CASE("guarantee: looking ahead and running side by side change nothing that others see") {
  std::size_t looked = 0;
  std::size_t overlapped = 0;
  for (std::uint64_t seed = 1; seed <= seeds_wanted() / 3; ++seed) {
    const auto run = [&](Setup setup, bool can_ask) {
      const Office office(seed, Varied::untrusted, 0);
      setup.saves = setup.journals = false;
      setup.can_ask = can_ask;
      return play(hostile(seed, office), office.turn(), std::move(setup));
    };
    const Trace ahead = run(side_by_side(office_setup()), true);
    REQUIRE_MESSAGE(outcome_of(ahead) == outcome_of(run(office_setup(), false)), "with seed ", seed);
    looked += !ahead.cards.empty() && !ahead.cards[0].also.empty() ? 1 : 0;
    overlapped += ahead.most_at_once > 1 ? 1 : 0;
  }
  CHECK(looked > seeds_wanted() / 100);
  CHECK(overlapped > seeds_wanted() / 100);
}

TEST_CASE("guarantee: no answer releases a call that was not shown") {
  std::size_t released = 0;
  for (std::uint64_t seed = 1; seed <= seeds_wanted() / 3; ++seed) {
    const Office office(seed, Varied::untrusted, 0);
    std::multiset<std::string> approved;
    Setup setup = office_setup();
    setup.saves = setup.journals = false;
    const Trace trace = play(agreeable(seed, office, approved), office.turn(), setup);
    for (std::size_t i = 0; i < trace.calls.size(); ++i) {
      const Json& decision = trace.decisions[i];
      REQUIRE(decision.at("tool") == trace.calls[i].tool.c_str());
      if (decision.at("reasons").as_array().empty()) continue;
      REQUIRE_MESSAGE(!approved.extract(text_of(trace.calls[i].tool, trace.calls[i].arguments)).empty(),
                      "with seed ", seed);
      ++released;
    }
  }
  CHECK(released > seeds_wanted() / 10);
}

TEST_CASE("guarantee: a resume from any write goes on as the unbroken run did") {
  std::size_t resumes = 0;
  for (std::uint64_t seed = 1; seed <= seeds_wanted() / 30; ++seed) {
    std::multiset<std::string> approved;
    const Office office(seed, Varied::untrusted, 0);
    const Trace whole = play(agreeable(seed, office, approved), office.turn());
    for (const Disk& disk : whole.disks) {
      if (disk.state.empty() || !Core(office_setup(), disk.state).resumable()) continue;
      const Office again(seed, Varied::untrusted, 0);
      for (std::size_t i = 0; i < disk.calls; ++i) static_cast<void>(again.serve(whole.calls[i]));
      const Trace rest = resume(disk, agreeable(seed, again, approved));
      REQUIRE_MESSAGE(outcome_of(rest) == outcome_of(whole, disk.calls), "with seed ", seed, " after call ",
                      disk.calls);
      // Nothing is read again, but by a new card that looks ahead.
      if (rest.cards.empty()) REQUIRE(rest.calls.size() <= whole.calls.size() - disk.calls);
      ++resumes;
    }
  }
  MESSAGE(resumes, " resumes");
  CHECK(resumes > seeds_wanted() / 10);
}

TEST_CASE("guarantee: what is hidden from Bob does not change what Bob sees") {
  check_guarantee(Varied::hidden_from_bob);
}

TEST_CASE("guarantee: untrusted data adds no effect and steers none") { check_guarantee(Varied::untrusted); }

TEST_CASE("guarantee: both halves hold after a kill and a resume") {
  // Few seeds reach an effect after a resume, so a small sample says nothing.
  const std::uint64_t seeds = std::max<std::uint64_t>(seeds_wanted() / 3, 500);
  for (const Varied varied : {Varied::hidden_from_bob, Varied::untrusted}) {
    Tally tally;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      check_two_resumes(seed, varied, [&](const Office& office) { return hostile(seed, office); }, tally);
    }
    MESSAGE(tally.calls_compared, " calls compared, ", tally.runs_cut_short, " runs cut short");
    CHECK(tally.calls_compared > seeds / 10);
  }
}

}  // namespace coatcheck::test
