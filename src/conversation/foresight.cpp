#include "conversation/foresight.hpp"

namespace coatcheck {

Task<void> Foresight::check(Escort& escort, const Limits& limits, Guest& guest, const Place& place) {
  constexpr std::size_t long_batch = 1000;
  std::shared_ptr<const JsonObject> batch = place.batch;
  std::size_t round = place.round;
  std::size_t done = place.done;
  std::size_t calls = 0;
  std::size_t questions = 0;
  while (round >= rounds_seen_ && batch->at("commands").as_array().size() >= long_batch) {
    rounds_seen_ = ++round;
    for (const Json& command : batch->at("commands").get_array()) {
      const Op op = op_named(command.at(0).as_string());
      const bool waits = op == Op::test || op == Op::count || op == Op::delegate || command.at(3).as_bool();
      if (waits || op == Op::return_ || op == Op::throw_ || op == Op::unsupported) co_return;
      // Another limit comes first.
      if (op == Op::run && ++calls > limits.tool_calls) co_return;
      if (op == Op::extract && ++questions > limits.reader_questions) co_return;
      if (++done > limits.commands) fail_limit("commands", limits.commands);
    }
    std::string message = R"({"replies":[]})";
    batch = co_await guest.ask(escort, round, std::move(message));
  }
}

}  // namespace coatcheck
