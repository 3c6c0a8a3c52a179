#include <cstdlib>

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

}  // namespace

TEST_CASE("guarantee: what is hidden from Bob does not change what Bob sees") {
  check_guarantee(Varied::hidden_from_bob);
}

TEST_CASE("guarantee: untrusted data adds no effect and steers none") { check_guarantee(Varied::untrusted); }

TEST_CASE("guarantee: both halves hold after a kill and a resume") {
  const std::uint64_t seeds = seeds_wanted() / 3;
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
