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
  std::function<Reply(const Prompt&)> delegate;
  std::function<Reply(const std::string&)> guest;
  std::function<Reply(const std::string&)> realm;
  std::function<Reply(const CallTool&)> tool;
  std::function<Reply(const AskContract&)> contract;
  /// Answers, notes or stops through the core. Without it, every card gets a no.
  std::function<void(Core&, const Card&)> card;
  /// Whether a write of the state or the journal fails. Without it, none does.
  std::function<bool()> disk_full;
};

struct Disk {
  std::string state;
  std::string journal;
  std::size_t calls = 0;  ///< How many calls of its turn had been made when it was like this.
};

/// All that left the core in one turn.
struct Trace {
  Result result;
  std::vector<CallTool> calls;
  std::vector<Card> cards;
  std::string to_planner;
  std::string to_guest;
  std::string audit;
  std::vector<Json> decisions;  ///< For each call, the audit line before it.
  std::vector<Disk> disks;      ///< At the start, and after each write.
  std::size_t bytes_written = 0;
  std::size_t questions = 0;     ///< To the reader.
  std::size_t most_at_once = 0;  ///< Requests that were open in the background.
  std::size_t stale_guests = 0;  ///< Plans that went to a guest which had been told more than a first plan.
  std::size_t computations = 0;  ///< Those that went to a realm.

  /// The reasons on all cards, sorted and joined by spaces.
  [[nodiscard]] std::string reasons() const;
  [[nodiscard]] std::size_t calls_of(std::string_view tool) const;
};

/// Serves the turn that `core` has begun or resumed, to its end. Requests in the background are served only
/// when the turn waits for one, and the latest first.
Trace drive(Core& core, const Parties& parties, Disk disk = {});

/// A planner, a delegate and a guest that play `plans`, one for each attempt. A plan is a JSON list of
/// commands without their positions; a `?` after the operation puts it inside a `try`. The realm returns
/// "computed", or throws if its code is "throw", or changes object 0 if it is "change".
Parties scripted(std::vector<std::string> plans, const std::string& reader_says = "\"zqx-answer\"");

}  // namespace coatcheck::test
