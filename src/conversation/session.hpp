#pragma once

// The state that the parts of the machine share.

#include <map>
#include <string>
#include <vector>

#include "conversation/channel.hpp"
#include "conversation/record.hpp"
#include "conversation/setup.hpp"
#include "conversation/task.hpp"
#include "kernel/links.hpp"
#include "kernel/store.hpp"

namespace coatcheck {

/// What lasts for a whole conversation.
struct Session {
  explicit Session(Setup given) : setup(std::move(given)) {}

  const Setup setup;
  Channel channel;
  Record record;
  Origins origins;
  std::vector<Value> answers;           ///< One for each earlier turn.
  Links::Sources answer_sources;        ///< The results that those came from.
  std::map<std::string, Value> inputs;  ///< Of the last turn, while it is unfinished.
  std::size_t cards_shown = 0;
};

/// What lasts from the start or the resume of a turn to its end.
struct Run {
  explicit Run(Session& within);

  /// Asks the host to save the record, if it saves. Throws `Fault` if that fails or a stop is waiting.
  Task<void> save();
  /// Throws `Noted` if a note is waiting.
  void heed_note() const;
  /// Takes in the sentence or a note of `from`. An unattended turn has no words of the user, and gives none.
  void hear(const TurnRecord& from, const std::string& words);

  Session& session;
  const Setup& setup;
  Channel& channel;
  TurnRecord& turn;
  User user;
  Store store;
  Links links;
  Ledger ledger;
  bool rebuilding = false;  ///< The running plan is an earlier attempt: it starts no effect.
  bool note_waiting = false;
  bool stop_waiting = false;  ///< A stop came while a save was open.
  bool save_failed = false;
  bool ending = false;  ///< The result is settled, and only the last save is left.
};

[[nodiscard]] inline Fault stopped() { return {Status::stopped, Advice("Stopped.")}; }

}  // namespace coatcheck
