#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "conversation/requests.hpp"
#include "kernel/setup.hpp"

namespace coatcheck {

/// One conversation as a state machine: replies in, requests out, and no I/O or thread. phases.hpp has its
/// states. Calls must not overlap; two cores share nothing.
///
///     core.begin(turn, now);
///     while (true) {
///       report(core.take_events());
///       std::optional<OpenRequest> open = core.next_request();  // With none, wait for a reply.
///       if (std::holds_alternative<Done>(open->request)) break;
///       core.reply(open->number, serve(open->request));  // Later, if it is `beside`.
///     }
///
/// Misuse and bad input throw `Error` and change nothing.
class Core {
 public:
  explicit Core(Setup setup);
  /// Opens a saved conversation. Throws if `state` is cut short, edited, newer or under another key. A
  /// journal that is not this state's counts as none.
  Core(Setup setup, std::string_view state, std::string_view journal = {});
  ~Core();
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  /// Starts a turn, and gives up any that could have been resumed. `now_ms` is Unix time.
  void begin(Turn turn, std::int64_t now_ms);
  /// Whether the last turn was stopped, parked, killed, or cut short by a model or a failed save.
  [[nodiscard]] bool resumable() const;
  /// Goes on with that turn. Throws if `given` has an answer that is not for the waiting card, or does not
  /// fit it.
  void resume(Resumption given = {});

  /// Hands out each request once. The core keeps those that are `beside` within each one's concurrency.
  [[nodiscard]] std::optional<OpenRequest> next_request();
  /// False once the request has its reply or is withdrawn, which any call that is not const may cause.
  [[nodiscard]] bool is_open(std::uint64_t number) const;
  /// Returns false, and does nothing, unless the request is open.
  bool reply(std::uint64_t number, Reply reply);
  /// Returns false, and releases nothing, unless `card_id` is the open card's. Throws if the answer does not
  /// fit it.
  bool answer(std::string_view card_id, const CardAnswer& answer);
  /// The card that is open, or between turns the one that waits in the journal.
  [[nodiscard]] std::optional<Card> open_card() const;

  /// Steers the turn from its next command. An open card or question to the planner is withdrawn
  /// at once; any other request stays open. Returns false if no turn is running or it is ending.
  bool note(std::string text);
  /// Withdraws all open requests but a write, and ends the turn as `STOPPED`.
  void stop();

  /// What happened since the last call, to be reported before the next request is served: the events of
  /// docs/conversations.md, and `decision`, which is an audit line less its time.
  [[nodiscard]] std::vector<JsonObject> take_events();

 private:
  class Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace coatcheck
