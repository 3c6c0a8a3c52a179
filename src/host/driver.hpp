#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "coatcheck/conversation.hpp"
#include "conversation/requests.hpp"

namespace coatcheck {

/// The layer beneath `Conversation`, for bindings that call tools on a thread of their own choice. It
/// has no thread: it serves workers, saves and the audit log inside `next`, and hands back the rest.
///
///     driver.begin(turn);
///     for (auto step = driver.next(); !std::holds_alternative<Done>(step.request); step = driver.next())
///       driver.reply(step.number, serve(step));  // or `answer`, now or later
///
/// Every method is safe from any thread, and all but `next` from inside a callback. Bytes that are not
/// UTF-8, in any text or value that is passed in, become U+FFFD.
class Driver {
 public:
  /// A request that only the app can serve.
  struct Step {
    std::uint64_t number = 0;
    Request request;  ///< `Done`, `AskModel`, `CallTool`, `AskContract` or `ShowCard`.
    /// Stopped when the request is withdrawn by a note or a stop, or when its card is answered, before
    /// that call returns.
    std::stop_token closed;
    /// To be served in the background: `next` does not wait for its reply.
    bool beside = false;
  };

  /// Of the callbacks in `options`, `begin` calls `clock`, and `next` calls `on_event`, `save`,
  /// `save_journal` and `on_audit`. Of `planner`, `on_card` and each tool's functions for its contract, it
  /// only matters whether they are set, and of the models what the reader's `concurrency` is. Throws like
  /// `Conversation`.
  explicit Driver(const Options& options);
  ~Driver();
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  /// Both throw `Error` until `next` has returned the last turn's `Done`.
  void begin(Turn turn);
  void resume(Resumption given = {});
  [[nodiscard]] bool resumable() const;

  /// Blocks until there is a new step. While the turn waits for an open one, that means waiting for its
  /// reply, its answer, a note or a stop. Throws `Error` if no turn is running or another call is under way.
  /// If `on_event` throws, the turn is stopped and ended, and the exception takes the place of `Done`.
  /// `tick` is called on this thread about every 50 ms until then. It may call `stop`, and must not throw.
  [[nodiscard]] Step next(const std::function<void()>& tick = {});
  /// Returns false, and does nothing, unless `number` is an open step's.
  bool reply(std::uint64_t number, Reply reply);

  // As in `Conversation`.
  bool answer(std::string_view card_id, const CardAnswer& answer);
  bool note(std::string text);
  void stop();
  [[nodiscard]] std::optional<Card> open_card() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace coatcheck
