#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernel/results.hpp"

namespace coatcheck {

/// The effects of one turn, so that a retry, a note or a resume repeats none.
class Ledger {
 public:
  /// A call that is no effect. A resume repeats it, and may find what the turn's own effects have left.
  struct Read {
    std::string digests;  ///< Keyed, of the call and of its result, made when they are first needed.
    // These are never saved.
    std::string tool;
    Value arguments;
    Value result;
  };

  /// An effect that was allowed or approved, and so may have started.
  struct Entry {
    std::string tool;
    std::string call;        ///< A keyed digest of the arguments, made when it is first needed.
    std::string recipients;  ///< A keyed digest of the recipients.
    bool finished = false;
    std::string frame;        ///< As `call`, less the `content` arguments. Empty if the tool has none.
    bool marked = false;      ///< Untrusted or hidden data had a say in its arguments, or in that it exists.
    bool replaced = false;    ///< After a resume, the user allowed another call in its place.
    std::vector<Read> reads;  ///< Those since the entry before.
    // These are never saved.
    Value result = Value::gone();
    Value arguments;
    const Contract* contract = nullptr;
  };

  struct Match {
    Entry entry;                      ///< For this call.
    std::optional<std::size_t> same;  ///< The earlier entry with the same arguments.
    bool finished = false;            ///< That one finished, so the call is skipped.
    bool maybe_done = false;
    OriginSet choosers;       ///< Whose data decided that it is `same`.
    bool lost_label = false;  ///< Data from before a resume did too, and its label is not saved.
  };

  Ledger(std::string key, std::vector<Entry> entries);

  /// Starts a rebuild of a plan: every entry so far is there to be matched, once and in order. Those from
  /// `first_own` on were made by this plan before a resume, so it is expected to meet them again.
  void begin_rebuild(std::size_t first_own);
  /// The same for a run. Of two entries for the same call, the finished one is matched first.
  void begin_run(std::size_t first_own);
  /// The expected entries from `first` on that were neither met nor replaced. One that did not finish stays
  /// expected of later plans.
  [[nodiscard]] std::vector<const Entry*> unmet(std::size_t first) const;
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  void note_read(const Call& call, Value result);
  /// From now on, a reworded call may be a repeat of any entry so far. A resume has the same effect.
  void note_failure() { in_doubt_ = entries_.size(); }
  [[nodiscard]] Match match(const Call& call, const OriginSet& context);
  /// Uses up an unmatched entry that differs from the call in its `content` alone, if there is one.
  [[nodiscard]] bool rewords(Match& match);
  /// Whether an effect from before a resume may have written what has been read since, or will be, unnoticed.
  [[nodiscard]] bool has_unknown() const { return !unknown_.empty() || lost_track_; }
  /// The result of a finished call, labelled too by the calls that repeat it.
  [[nodiscard]] Value recall(const Match& match) const;

  /// Returns the entry's place. The call may start once the entry is saved.
  std::size_t start(const Match& match);
  /// Takes back the last `start`, for a call that is certain never to have left.
  void retract(const Match& match);
  void finish(std::size_t place) { entries_[place].finished = true; }
  void keep_result(std::size_t place, Value result) { entries_[place].result = std::move(result); }

  /// With their digests, and without values.
  [[nodiscard]] std::vector<Entry> entries();

 private:
  [[nodiscard]] std::string digest_of(const Json& json) const;
  const std::string& call_of(Entry& entry) const;
  const std::string& frame_of(Entry& entry) const;
  const std::string& digests_of(Read& read) const;
  /// Returns whether this is the plan's own call, or a rebuilt one, met for the first time since a resume.
  bool meet(std::size_t place);

  std::string key_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> unmatched_;
  std::set<std::size_t> unknown_;  ///< From before a resume, and not met since.
  std::set<std::size_t> unmet_;
  std::size_t first_own_ = 0;
  std::optional<std::size_t> last_replaced_;
  bool rebuilding_ = false;
  std::vector<Read> reads_;  ///< Since the last entry.
  struct EarlierRead {
    std::string digests;
    std::size_t place;  ///< Of the entry that it came before.
  };
  /// Those from before a resume that have not been repeated, by the call's digest and in order.
  std::multimap<std::string, EarlierRead> earlier_reads_;
  bool reads_changed_ = false;  ///< One gave another result, and the user has not been asked since.
  bool lost_track_ = false;     ///< A read may have returned what an unknown entry wrote.
  struct Say {
    OriginSet all;
    OriginSet frame;
  };
  /// For a tool and a digest, the origins of the arguments that have used up such an entry in this run. They
  /// have had a say in what a later call finds.
  std::map<std::pair<std::string, std::string>, Say> matched_by_;
  std::size_t in_doubt_;  ///< How many entries are from before a failure or a resume.
};

}  // namespace coatcheck
