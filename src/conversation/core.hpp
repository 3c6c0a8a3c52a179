#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "conversation/requests.hpp"
#include "conversation/setup.hpp"

namespace coatcheck {

/// One conversation as a state machine: replies in, requests out, and no I/O, thread or clock.
/// Exactly one request is open at a time. Calls must not overlap; two cores share nothing.
///
///     core.begin(turn, now);
///     while (true) {
///       report(core.take_events());
///       if (std::holds_alternative<Done>(core.request())) break;
///       const auto number = core.request_number();
///       core.reply(number, serve(core.request()));
///     }
///
/// Misuse and bad input throw `Error` and change nothing.
class Core {
 public:
  explicit Core(Setup setup);
  /// Opens a saved conversation. Throws if `saved` is cut short, edited, newer or under another key.
  Core(Setup setup, std::string_view saved);
  ~Core();
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  /// Starts a turn, and gives up any that could have been resumed. `now_ms` is Unix time.
  void begin(Turn turn, std::int64_t now_ms);
  /// Whether the last turn was stopped, killed, or cut short by a model or a failed save.
  [[nodiscard]] bool resumable() const;
  /// Goes on with that turn. Inputs are never saved: one that is not given again is `RESULT_GONE`,
  /// unless this core still holds it.
  void resume(std::map<std::string, Input> inputs = {});

  /// Valid until the next call that is not const.
  [[nodiscard]] const Request& request() const;
  /// Changes whenever the open request does.
  [[nodiscard]] std::uint64_t request_number() const;
  /// Returns false, and does nothing, unless `number` is the open request's.
  bool reply(std::uint64_t number, Reply reply);
  /// Returns false, and releases nothing, unless `card_id` is the open card's.
  bool answer(std::string_view card_id, bool approve);

  /// Steers the turn from its next command. An open card or question to the planner is withdrawn
  /// at once; any other request stays open. Returns false if no turn is running or it is ending.
  bool note(std::string text);
  /// Withdraws the open request, unless it is a `Save`, and ends the turn as `STOPPED`. Workers
  /// whose request was withdrawn must be discarded.
  void stop();

  /// What happened since the last call, to be reported before the open request is served:
  ///  - `{"event": "plan", "attempt", "text"}`
  ///  - `{"event": "step", "ticket", "op", "line", "tool"?, "skipped"?, "trusted", "readers", "origins"}`
  ///    after each run, extract and compute; `readers` is "anyone", "user" or "some".
  ///  - `{"event": "failure", "status", "line", "text"}` when an attempt fails.
  ///  - `{"event": "withdrawn", "id"}` when a card is.
  ///  - `{"event": "decision", "tool", "verdict", "reasons", "answer"?, "hosts"?}`, the audit line
  ///    less its time. It holds no values.
  /// Every `text` and origin name in them is safe to print.
  [[nodiscard]] std::vector<JsonObject> take_events();

 private:
  class Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace coatcheck
