#pragma once

// What came into a turn from outside, in the order in which the turn took it: docs/conversations.md.

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "conversation/requests.hpp"

namespace coatcheck {

/// Thrown where a resume does not go as the turn went before.
struct Diverged {};

/// A resume replays the entries, and the turn then adds to them. It also keeps the answers of earlier turns.
class Journal {
 public:
  /// Holds nothing. `head` is the name by which a state may pin it.
  Journal(std::string key, std::string head) : key_(std::move(key)), base_(std::move(head)), head_(base_) {}
  /// Takes in a saved journal as far as it is whole, unless it does not reach this one's head.
  void open(std::string_view saved);

  /// Drops every entry. A state that pins `head` still finds the answers.
  void clear(std::string head);
  void rewind() { next_ = 0; }
  [[nodiscard]] const std::deque<Receipt>& entries() const { return entries_; }
  [[nodiscard]] bool replaying() const { return next_ < entries_.size(); }
  [[nodiscard]] bool is_next(std::string_view kind, std::string_view key) const;
  /// The next entry if it is of this kind and key, or else null.
  const Receipt* take(std::string_view kind, std::string_view key);
  /// The same, but null only once the replay is over. Throws `Diverged` for another entry.
  const Receipt* expect(std::string_view kind, std::string_view key);
  /// Throws `Diverged` during a replay. The entry stays where it is until `clear`.
  const Receipt& add(Receipt entry);
  /// Notes that the turn was stopped here. `passed_stop` tells a replay so, once.
  void add_stop() { entries_.push_back({"stop", "", Json()}); }
  [[nodiscard]] bool passed_stop() { return std::exchange(passed_stop_, false); }
  /// Keeps the answer of the turn with this number, and forgets those before `oldest`.
  void add_answer(std::size_t turn, Json answer, std::size_t oldest);
  [[nodiscard]] const std::map<std::size_t, Json>& answers() const { return answers_; }

  /// What must be written for the saved journal to have every entry, if anything.
  [[nodiscard]] std::optional<WriteJournal> unwritten(WriteJournal::How how);
  /// After a failed write, the saved journal may end anywhere.
  void write_failed() { written_.reset(); }
  /// Names the last entry that was handed out to be written.
  [[nodiscard]] const std::string& head() const { return head_; }

 private:
  std::string key_;
  std::string base_;  ///< The head before the first entry.
  std::string head_;
  std::deque<Receipt> entries_;
  std::map<std::size_t, Json> answers_;
  std::size_t next_ = 0;
  std::optional<std::size_t> written_;  ///< How many entries the saved journal has, if it is whole.
  bool committed_ = true;
  bool passed_stop_ = false;
};

}  // namespace coatcheck
