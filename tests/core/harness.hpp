#pragma once

// A host for the core in which every party is a function.

#include <functional>
#include <string>
#include <vector>

#include "conversation/core.hpp"

namespace coatcheck::test {

struct Parties {
  std::function<Reply(const Prompt&)> planner;
  std::function<Reply(const Prompt&)> reader;
  std::function<Reply(const std::string&)> guest;
  std::function<Reply(const std::string&)> realm;
  std::function<Reply(const CallTool&)> tool;
  std::function<Reply(const AskContract&)> contract;
  /// Answers, notes or stops through the core. Without it, every card gets a no.
  std::function<void(Core&, const Card&)> card;
};

/// All that left the core in one turn.
struct Trace {
  Result result;
  std::vector<CallTool> calls;
  std::vector<Card> cards;
  std::string to_planner;
  std::string to_guest;
  std::string audit;
  std::vector<std::string> saves;
  std::vector<std::size_t> calls_at_save;  ///< For each save, how many calls came before it.
  std::size_t computations = 0;            ///< Those that went to a realm.

  /// The reasons on all cards, sorted and joined by spaces.
  [[nodiscard]] std::string reasons() const;
  [[nodiscard]] std::size_t calls_of(std::string_view tool) const;
};

/// Serves the turn that `core` has begun or resumed, to its end.
Trace drive(Core& core, const Parties& parties);

/// A planner and a guest that play `plans`, one for each attempt. A plan is a JSON list of commands
/// without their positions; a `?` after the operation puts it inside a `try`. The realm returns
/// "computed", or throws if its code is "throw", or changes object 0 if it is "change".
Parties scripted(std::vector<std::string> plans, const std::string& reader_says = "\"zqx-answer\"");

}  // namespace coatcheck::test
