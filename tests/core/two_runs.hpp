#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "core/office.hpp"

namespace coatcheck::test {

struct Tally {
  std::size_t calls_compared = 0;
  std::size_t runs_cut_short = 0;
  std::size_t syntax_errors = 0;
};

inline void check_nothing_got_out(std::uint64_t seed, const Trace& trace) {
  std::string kept = trace.to_planner + trace.audit;
  for (const Disk& disk : trace.disks) kept += disk.state;
  REQUIRE_MESSAGE(kept.find("dlg") == std::string::npos, "a delegate's plan got out, with seed ", seed);
  REQUIRE_MESSAGE((kept + trace.to_guest).find("zqx") == std::string::npos, "stored text got out, with seed ",
                  seed);
  REQUIRE_MESSAGE(trace.stale_guests == 0, "a guest outlived what it was told, with seed ", seed);
  REQUIRE_MESSAGE(std::ranges::count_if(trace.calls, is_pick) <= 1, "a private list picked twice, with seed ",
                  seed);
  REQUIRE_MESSAGE(trace.to_planner.find("gst") == std::string::npos,
                  "the guest reached the planner, with seed ", seed);
}

inline void check_one_is_prefix(std::uint64_t seed, const std::vector<std::string>& one,
                                const std::vector<std::string>& other, Tally& tally) {
  const std::size_t common = std::min(one.size(), other.size());
  for (std::size_t i = 0; i < common; ++i) REQUIRE_MESSAGE(one[i] == other[i], "with seed ", seed);
  tally.calls_compared += common;
  tally.runs_cut_short += one.size() != other.size() ? 1 : 0;
}

inline Setup side_by_side(Setup setup) {
  setup.reader_concurrency = 3;
  for (ToolSpec& tool : setup.tools) tool.concurrency = 3;
  return setup;
}

/// Checks the guarantee on two conversations of `turns` turns that differ only in what is `varied`.
inline void check_two_runs(std::uint64_t seed, Varied varied, int turns,
                           const std::function<Parties(const Office&)>& parties_for, Tally& tally) {
  std::array<std::vector<std::vector<std::string>>, 2> seen;
  for (std::size_t variant = 0; variant < 2; ++variant) {
    const Office office(seed, varied, variant);
    Setup setup = seed % 3 == 0 ? side_by_side(office_setup()) : office_setup();
    setup.saves = setup.journals = seed % 8 == 0;  // Sealing the state takes most of a run's time.
    Core core(std::move(setup));
    for (int turn = 0; turn < turns; ++turn) {
      core.begin(office.turn(), 0);
      const Trace trace = drive(core, parties_for(office));
      seen.at(variant).push_back(office.observe(trace.calls));
      tally.syntax_errors += trace.to_planner.find("PLAN_SYNTAX") != std::string::npos ? 1 : 0;
      check_nothing_got_out(seed, trace);
    }
  }
  for (int turn = 0; turn < turns; ++turn) check_one_is_prefix(seed, seen[0][turn], seen[1][turn], tally);
}

}  // namespace coatcheck::test
