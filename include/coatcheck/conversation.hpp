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

enum class Answer : std::uint8_t {
  no,
  yes,
  later,  ///< The card waits for `Conversation::answer`, a note or a stop.
};

/// The token is stopped when the card is withdrawn, or answered from elsewhere.
using CardHandler = std::function<Answer(const Card&, std::stop_token)>;

struct Options {
  std::vector<Tool> tools;
  Model planner;        ///< May be empty if every turn brings its plan.
  Model reader;         ///< Defaults to the planner.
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

  /// Keeps the conversation in this file, and goes on with the one that is there. The file is locked
  /// until the conversation is destroyed.
  std::filesystem::path state_file;
  /// In place of a file: returns once the state is durable, or throws, and then no effect starts.
  std::function<void(const std::string& state)> save;
  /// What `save` got last, to go on with that conversation.
  std::optional<std::string> saved;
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
/// The callbacks of `Options` are called one at a time, on a thread that the turn owns. One whose stop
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

  /// Whether the last turn was stopped, killed, or cut short by a model or a failed save.
  [[nodiscard]] bool resumable() const;
  /// Goes on with that turn, and repeats no effect unasked. Inputs are never saved, so a conversation
  /// that was opened from a state needs them again.
  Result resume(std::map<std::string, Input> inputs = {});

  // These four are safe from any thread, and from inside a callback.

  /// Steers the running turn from its next command, and withdraws an open card. Returns false if no
  /// turn is running or it is ending.
  bool note(std::string text);
  /// Ends the running turn, if there is one, as `STOPPED`.
  void stop();
  /// Returns false, and releases nothing, unless `card_id` is the open card's.
  bool answer(std::string_view card_id, Answer answer);
  [[nodiscard]] std::optional<Card> open_card() const;

 private:
  class Runner;
  std::unique_ptr<Runner> runner_;
};

}  // namespace coatcheck
