#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "kernel/store.hpp"

namespace coatcheck {

// clang-format off
/// What a guest can ask for: docs/protocol.md.
enum class Op : std::uint8_t {
  put, build, get, compute, run, extract, delegate, inputs, answers, test, count, return_, throw_, unsupported,
};
// clang-format on

inline constexpr std::array op_names{"put",     "build",    "get",    "compute",    "run",
                                     "extract", "delegate", "inputs", "answers",    "test",
                                     "count",   "return",   "throw",  "unsupported"};

[[nodiscard]] inline const char* name_of(Op op) { return op_names.at(static_cast<std::size_t>(op)); }

[[nodiscard]] inline Op op_named(std::string_view name) {
  const auto found = std::ranges::find(op_names, name);
  if (found == op_names.end()) throw Error("no such operation");
  return static_cast<Op>(found - op_names.begin());
}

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

}  // namespace coatcheck
