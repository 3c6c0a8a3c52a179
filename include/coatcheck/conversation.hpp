#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "coatcheck/json.hpp"
#include "coatcheck/limits.hpp"
#include "coatcheck/model.hpp"
#include "coatcheck/tool.hpp"
#include "coatcheck/turn.hpp"

namespace coatcheck {

/// The token is stopped when the card is withdrawn, or answered from elsewhere.
using CardHandler = std::function<CardAnswer(const Card&, std::stop_token)>;

enum class JournalWrite : bool { append, replace };

struct Options {
  std::vector<Tool> tools;
  Model planner;        ///< May be empty if every turn brings its plan.
  Model reader;         ///< Defaults to the planner.
  Model delegate;       ///< Defaults to the reader.
  CardHandler on_card;  ///< Without one, a card ends the turn as `BLOCKED`.
  /// Gets the `start`, `plan`, `step`, `failure` and `withdrawn` events of docs/conversations.md.
  std::function<void(const JsonObject&)> on_event;

  std::vector<std::string> addresses;  ///< The user's own.
  std::string instructions;            ///< The app's words to the planner.
  std::string reader_instructions;
  std::string time_zone;  ///< An IANA name. Defaults to the machine's.
  /// Gives the start of each turn, which is what plans see as now. Defaults to the system's clock.
  std::function<std::chrono::system_clock::time_point()> clock;
  Limits limits;
  JsonArray permits;  ///< Each with the keys of docs/contracts.md.

  /// Keeps the conversation in this file, and goes on with the one that is there. The file is locked
  /// until the conversation is destroyed or its turn is parked.
  std::filesystem::path state_file;
  /// In place of a file: returns once the state is durable, or throws, and then no effect starts.
  std::function<void(const std::string& state)> save;
  /// What `save` got last, to go on with that conversation.
  std::optional<std::string> saved;
  /// With a state file: whether to keep the journal, sealed, in FILE.journal. Without it no value is at rest,
  /// and a resume in another process is not exact.
  bool journal = true;
  /// With `save`: a store for the journal, which is lines of ASCII. It returns once `text` is durable, or
  /// throws.
  std::function<void(const std::string& text, JournalWrite how)> save_journal;
  /// What that store holds, to go with `saved`.
  std::string saved_journal;
  /// At least 16 secret bytes, kept apart from the state. Defaults to a key under XDG_STATE_HOME.
  std::string key;

  /// Appends a JSON line for each decision. If the line can't be written, the call does not happen.
  std::filesystem::path audit_file;
  /// Gets the same lines. If it throws, the call does not happen.
  std::function<void(const JsonObject&)> on_audit;

  /// The program `coatcheck-worker`. Defaults to the one beside this program or this library.
  std::filesystem::path worker;
};

/// One user's conversation: a series of turns. Two conversations share nothing.
///
/// The callbacks of `Options` are called one at a time, on a thread that the turn owns. Only a tool or a
/// model whose `concurrency` is above 1 is also called on other threads, beside the rest. One whose stop
/// token is stopped and that does not return is left behind: the conversation goes on without it, and
/// drops what it returns.
class Conversation {
 public:
  /// Throws `Error` for a bad option or contract, and for a state that is in use, cut short, edited,
  /// newer or without its key. Such a state is left as it is.
  explicit Conversation(Options options);
  /// Waits for any callback that was left behind. No turn may be running.
  ~Conversation();
  Conversation(const Conversation&) = delete;
  Conversation& operator=(const Conversation&) = delete;

  /// Runs one turn to its end, and gives up any that could have been resumed. A refusal or a failed
  /// plan is an ordinary result. Throws `Error` for bad input or if a turn is running. If `on_card` or
  /// `on_event` throws, the turn is stopped and the exception is passed on.
  Result run(Turn turn);
  Result run(std::string sentence);

  /// Whether the last turn was stopped, parked, killed, or cut short by a model or a failed save.
  [[nodiscard]] bool resumable() const;
  /// Goes on with that turn, and repeats no effect unasked. Inputs are needed again only if there is no
  /// journal.
  Result resume(std::map<std::string, Input> inputs = {});
  /// The same, with an answer to the waiting card or a note. Throws `Error`, and releases nothing, if that
  /// card is not waiting or the answer does not fit it.
  Result resume_with(Resumption given);

  // These four are safe from any thread, and from inside a callback.

  /// Steers the running turn from its next command, and withdraws an open card. Returns false if no
  /// turn is running or it is ending.
  bool note(std::string text);
  /// Ends the running turn, if there is one, as `STOPPED`.
  void stop();
  /// Returns false, and releases nothing, unless `card_id` is the open card's. Throws `Error` if the answer
  /// does not fit the card, which then stays open.
  bool answer(std::string_view card_id, const CardAnswer& answer);
  /// The card that is open, or between turns the one that waits in the journal.
  [[nodiscard]] std::optional<Card> open_card() const;

 private:
  class Runner;
  std::unique_ptr<Runner> runner_;
};

}  // namespace coatcheck
