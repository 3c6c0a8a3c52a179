#include <cstdlib>

#include "core/hostile.hpp"
#include "core/two_runs.hpp"

namespace coatcheck::test {
namespace {

void check_guarantee(Varied varied) {
  const char* wanted = std::getenv("COATCHECK_SEEDS");
  const std::uint64_t seeds = wanted != nullptr ? std::stoull(wanted) : 1500;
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

}  // namespace coatcheck::test
