#pragma once

// The two-run test across a kill and a resume.

#include <map>

#include "core/two_runs.hpp"

namespace coatcheck::test {

inline bool is_between_plans(const std::string& state) {
  const Json saved = parse_json(state);
  const JsonArray& plans = saved.at("turns").at(0).at("plans").as_array();
  return !plans.empty() && !plans.back().at("ended").is_null();
}

/// The states that a kill may leave, under names that mean the same moment in both runs.
inline std::map<std::string, std::string> states_at_kills(const Office& office, const Trace& trace) {
  std::map<std::string, std::string> states;
  std::size_t observed = 0;
  for (std::size_t call = 0; call < trace.calls.size(); ++call) {
    if (office.observe({trace.calls[call]}).empty()) continue;
    const auto next = static_cast<std::size_t>(std::ranges::upper_bound(trace.calls_at_save, call) -
                                               trace.calls_at_save.begin());
    const std::string name = "call " + std::to_string(++observed);
    states["inside " + name] = trace.saves.at(next - 1);
    // Whether a plan had stopped by the time of the kill is outside the guarantee.
    if (trace.calls_at_save.at(next) == call + 1 && !is_between_plans(trace.saves.at(next)))
      states["after " + name] = trace.saves.at(next);
  }
  const auto failed = std::ranges::find_if(trace.saves, is_between_plans);
  if (failed != trace.saves.end()) states["after the first failure"] = *failed;
  return states;
}

/// Checks the guarantee on what follows a resume, for each moment that both runs reach. For odd seeds, what
/// is `varied` has changed again in the meantime.
inline void check_two_resumes(std::uint64_t seed, Varied varied,
                              const std::function<Parties(const Office&)>& parties_for, Tally& tally) {
  std::array<std::map<std::string, std::string>, 2> states;
  for (std::size_t variant = 0; variant < 2; ++variant) {
    const Office office(seed, varied, variant);
    states.at(variant) = states_at_kills(office, play(parties_for(office), office.turn()));
  }
  for (const auto& kill : states[0]) {
    if (!states[1].contains(kill.first)) continue;
    INFO("killed ", kill.first);
    std::array<std::vector<std::string>, 2> seen;
    for (std::size_t variant = 0; variant < 2; ++variant) {
      const Office office(seed, varied, variant + 2 * (seed % 2));
      Core core(office_setup(), states.at(variant).at(kill.first));
      if (!core.resumable()) continue;
      core.resume(office.turn().inputs);
      const Trace trace = drive(core, parties_for(office));
      seen.at(variant) = office.observe(trace.calls);
      check_nothing_got_out(seed, trace);
    }
    check_one_is_prefix(seed, seen[0], seen[1], tally);
  }
}

}  // namespace coatcheck::test
