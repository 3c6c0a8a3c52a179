#pragma once

// What a conversation and a turn keep besides what the monitor does.

#include <map>
#include <string>
#include <vector>

#include "conversation/course.hpp"
#include "conversation/early.hpp"
#include "conversation/journal.hpp"
#include "conversation/ledger.hpp"
#include "conversation/links.hpp"
#include "monitor/monitor.hpp"

namespace coatcheck {

[[nodiscard]] inline Fault stopped() { return {Status::stopped, Advice("Stopped.")}; }

/// A whole conversation.
struct Session : Ground {
  explicit Session(Setup given);

  /// Brings the saved journal up to date, if there is one. Both throw `Fault` if that fails or a stop came.
  Task<void> write_journal(WriteJournal::How how = WriteJournal::How::append);
  /// Makes the journal durable, and then the state.
  Task<void> save();
  /// Forgets the open card.
  void close_card();
  /// Has the host replace the guest.
  Task<void> drop_guest();

  Channel channel;
  Record record;
  Journal journal;
  std::size_t cards_made = 0;

  /// From a `begin` or `resume` to its result.
  struct Visit {
    Resumption given;
    Result result;             ///< Its usage, permit and card are filled in on the way.
    std::optional<Card> card;  ///< The open one.
    bool stop_waiting = false;
    bool cut_short = false;  ///< It is blocked by the machine, such as a full disk, and can be resumed.
    bool ending = false;
  } visit;

 private:
  Session(std::vector<Permit> read, Setup&& given);
  Task<void> write(Request request);
};

/// What calls change that only adds reasons to cards. Looking ahead works on a copy.
struct Doubts {
  Ledger ledger;
  Links links;
  bool wrote_hidden = false;
};

/// One pass through a turn: its journal first, if it has one, and on from there.
struct Run {
  enum class Moment : bool { in_a_plan, between_plans };

  /// `start` is the journal's first entry.
  Run(Session& within, const Receipt& start);

  /// Puts where the turn stands into the record, unless the record is further on.
  void publish();
  Task<void> save();
  /// Throws `Noted` if a note is due.
  void heed_notes() const;
  /// Makes the notes that are due the user's words.
  void take_notes(Moment moment);
  /// Journals a worker's limit or crash. In a replay, where it did not strike before, it cuts the turn short.
  void strike(const std::string& place, const Reply& reply);
  /// Ends the turn if it was resumed with a no that no card has taken.
  void heed_no() const;
  /// A progress event or an audit line.
  void report(JsonObject event);

  Session& session;
  const Setup& setup;
  Channel& channel;
  Journal& journal;
  Monitor monitor;
  Doubts doubts;
  Course course;
  Early early;
  std::string asked;  ///< With no journal, the tool whose card was waiting, until the user answers for it.
  std::vector<std::pair<Skipped, std::string>> skipped;  ///< With their actions.
  std::size_t commands = 0;      ///< Of all its plans. It places notes and limits in the journal.
  std::size_t also_ignored = 0;  ///< Cards in a row whose later calls got no answer.

 private:
  void take_links(const TurnRecord& from, const std::string& words);
  [[nodiscard]] std::string place_of(Moment moment) const;
  [[nodiscard]] bool note_is_due(Moment moment) const;
};

}  // namespace coatcheck
