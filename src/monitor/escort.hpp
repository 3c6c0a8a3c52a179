#pragma once

#include <functional>
#include <memory>

#include "kernel/setup.hpp"
#include "kernel/step.hpp"
#include "monitor/messages.hpp"
#include "monitor/task.hpp"

namespace coatcheck {

class Escort;
class Gate;
class Guest;

/// Thrown where a note takes effect.
struct Noted {};

/// Walks on from the command under way with another escort, and throws away all that it learns.
using Ahead = std::function<Task<void>(Escort&)>;

/// How far a walk has come.
struct Place {
  std::size_t round = 0;
  std::shared_ptr<const JsonObject> batch;
  std::size_t index = 0;
  JsonArray replies;  ///< To this batch.
  std::size_t done = 0;
  std::size_t tool_calls = 0;
  std::size_t questions = 0;
};

/// One call of a contract's function.
struct Question {
  const char* function;
  const Json* result = nullptr;
};

/// All that the monitor asks of the rest of the core: the journal, cards, looking ahead, running side by
/// side, the ledger and the URL classes. An escort gives no label and can make no call. Any of its methods
/// may end the walk.
class Escort {
 public:
  Escort() = default;
  Escort(const Escort&) = delete;
  Escort& operator=(const Escort&) = delete;
  virtual ~Escort() = default;

  // These are passed on to the host.

  /// `round` tells apart the requests of one command.
  virtual Task<JsonObject> ask_worker(AskWorker::Role role, std::string message, std::size_t round) = 0;
  virtual Task<void> drop_guest() = 0;
  virtual Task<void> save() = 0;

  // These may also be answered from the journal, or by a request that was opened early.

  /// Null only for a walk ahead that does not wait. With `ahead`, it may run beside later requests.
  virtual Task<const Receipt*> ask_model(const AskModel& question, const Ahead* ahead) = 0;
  /// A list with an answer for each question.
  virtual Task<Receipt> ask_contract(const Call& call, const std::string& key,
                                     const std::vector<Question>& questions) = 0;
  /// Takes a call through the gate, or leaves it unmade.
  virtual Task<void> conduct(Gate& gate) = 0;

  // These bound a walk.

  virtual void before_command(const Place& place) = 0;
  virtual Task<void> before_batch(Guest& guest, const Place& place) = 0;
  [[nodiscard]] virtual std::size_t time_to_compute() const = 0;
  /// Whether a walk ahead goes on past a command that lacks a value.
  [[nodiscard]] virtual bool goes_without(Op op, const JsonArray& command) const = 0;
  /// A walk ahead is about to tell the guest that such a command went well.
  virtual void before_guess(const Guest& guest) = 0;

  // These only tell it what happens.

  virtual void before_call(const ToolSpec& tool) = 0;
  virtual void after_command(const Step& step, const Value& result, bool by_delegate) = 0;
  virtual void heard(const Json& from_model) = 0;
  virtual void delegate_wrote(const std::string& plan, std::size_t attempt) = 0;
  virtual void plan_gave_way() = 0;
};

}  // namespace coatcheck
