#pragma once

// The two-run test across a kill and a resume.

#include <map>

#include "core/two_runs.hpp"

namespace coatcheck::test {

inline bool is_between_plans(const Disk& disk) {
  if (disk.state.empty()) return false;
  const Json saved = parse_json(disk.state);
  const JsonArray& plans = saved.at_pointer("/last/turn/plans").as_array();
  return !plans.empty() && !plans.back().at("ended").is_null();
}

/// The files that a kill may leave, under names that mean the same moment in both runs.
inline std::map<std::string, Disk> disks_at_kills(const Office& office, const Trace& trace) {
  std::map<std::string, Disk> disks;
  std::size_t observed = 0;
  for (std::size_t call = 0; call < trace.calls.size(); ++call) {
    if (office.observe({trace.calls[call]}).empty()) continue;
    const auto next = std::ranges::upper_bound(trace.disks, call, {}, &Disk::calls);
    const std::string name = "call " + std::to_string(++observed);
    disks["inside " + name] = *std::prev(next);
    // Whether a plan had stopped by the time of the kill is outside the guarantee.
    if (next->calls == call + 1 && !is_between_plans(*next)) disks["after " + name] = *next;
  }
  const auto failed = std::ranges::find_if(trace.disks, is_between_plans);
  if (failed != trace.disks.end()) disks["after the first failure"] = *failed;
  return disks;
}

/// Checks the guarantee on what follows a resume, for each moment that both runs reach. For odd seeds, what
/// is `varied` has changed again in the meantime. For every other pair, the journal is lost.
inline void check_two_resumes(std::uint64_t seed, Varied varied,
                              const std::function<Parties(const Office&)>& parties_for, Tally& tally) {
  std::array<std::map<std::string, Disk>, 2> states;
  for (std::size_t variant = 0; variant < 2; ++variant) {
    const Office office(seed, varied, variant);
    states.at(variant) = disks_at_kills(office, play(parties_for(office), office.turn()));
  }
  for (const auto& kill : states[0]) {
    if (!states[1].contains(kill.first)) continue;
    INFO("killed ", kill.first);
    std::array<std::vector<std::string>, 2> seen;
    for (std::size_t variant = 0; variant < 2; ++variant) {
      const Office office(seed, varied, variant + 2 * (seed % 2));
      Disk disk = states.at(variant).at(kill.first);
      if (seed % 4 < 2) disk.journal.clear();
      if (!Core(office_setup(), disk.state).resumable()) continue;
      const Trace trace = resume(disk, parties_for(office), {office.turn().inputs});
      seen.at(variant) = office.observe(trace.calls);
      check_nothing_got_out(seed, trace);
    }
    check_one_is_prefix(seed, seen[0], seen[1], tally);
  }
}

}  // namespace coatcheck::test
