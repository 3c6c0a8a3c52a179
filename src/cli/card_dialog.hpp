#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "cli/output.hpp"
#include "coatcheck/turn.hpp"

namespace coatcheck::cli {

/// The questions that a terminal asks about a turn's cards, and what the user's lines mean. It does no I/O.
///
/// Call by call, an answer is for the card's own call alone, and the next call comes as a card of its own. So
/// each can be reworded, refused or answered with a note.
class CardDialog {
 public:
  enum class Notes : std::uint8_t { none, taken };

  /// What a line comes to. With neither an answer nor a note, `text` is to be shown and the dialog goes on.
  struct Step {
    std::optional<CardAnswer> answer;
    bool is_note = false;
    std::string text;
  };

  CardDialog(Stream stream, Notes notes) : stream_(stream), notes_(notes) {}

  /// Starts on `card`, and returns what to show of it. Later calls that the user has just seen are not shown
  /// again.
  [[nodiscard]] std::string open(const Card& card);
  [[nodiscard]] std::string prompt() const;
  /// Throws `Error`, and changes nothing, for a line that is malformed.
  [[nodiscard]] Step take(const std::string& line);
  /// Forgets which calls the user has seen.
  void reset() { seen_.clear(); }

 private:
  enum class Stage : std::uint8_t { batch, call, editing };

  [[nodiscard]] std::string draw_own_call() const;
  [[nodiscard]] Step take_wording(const std::string& line);
  /// A yes for every call but those with these numbers, which are skipped.
  [[nodiscard]] CardAnswer all_but(const std::set<std::size_t>& numbers) const;

  Stream stream_;
  Notes notes_;
  Card card_;  ///< With the user's own wording in its arguments.
  Json reworded_;
  Stage stage_ = Stage::call;
  std::size_t editing_ = 0;     ///< An index into the card's `editable`.
  std::set<std::string> seen_;  ///< The calls of the last card that was shown whole.
};

}  // namespace coatcheck::cli
