#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "kernel/store.hpp"

namespace coatcheck {

enum class Op : std::uint8_t {
  put,
  build,
  get,
  compute,
  run,
  extract,
  delegate,
  inputs,
  answers,
  test,
  count,
  return_,
  throw_,
  unsupported,
};

[[nodiscard]] const char* name_of(Op op);
/// Throws `Error` for a name that is no operation.
[[nodiscard]] Op op_named(std::string_view name);

/// All that the planner learns about a command. It has no room for text from a guest or a value.
struct Step {
  Op op = Op::put;
  std::size_t line = 0;
  std::size_t column = 0;
  Ticket ticket{};
  std::vector<Ticket> inputs;
  Advice tool;  ///< Its name in the app's list.
  Status status = Status::ok;
};

/// How one attempt went, as the planner is told.
class PlannerView {
 public:
  /// Keeps the latest calls and reader questions.
  void add(Step step);
  /// `at` is the command that failed, if one did.
  void fail(const Fault& fault, const Step* at);
  /// Without a failure, a note interrupted the plan.
  [[nodiscard]] Advice report() const;

 private:
  std::deque<Step> steps_;
  std::size_t left_out_ = 0;
  Advice failure_;
};

}  // namespace coatcheck
