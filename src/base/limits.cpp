#include "coatcheck/limits.hpp"

#include <array>
#include <string>

#include "coatcheck/json.hpp"

namespace coatcheck {

void Limits::set(const char* name, long long value) {
  struct Entry {
    const char* name;
    std::size_t Limits::* member;
    long long most;
    long long least = 1;
  };
  // The deepest values and plans must still fit the stack, and sizes a 32-bit WebAssembly word.
  constexpr long long large = 2'000'000'000;
  constexpr std::array<Entry, 12> entries{{
      {"plan_bytes", &Limits::plan_bytes, large},
      {"plan_depth", &Limits::plan_depth, 400},
      {"commands", &Limits::commands, large},
      {"tool_calls", &Limits::tool_calls, large},
      {"reader_questions", &Limits::reader_questions, large},
      {"value_bytes", &Limits::value_bytes, large},
      {"value_depth", &Limits::value_depth, 400},
      {"compute_ms", &Limits::compute_ms, large},
      {"compute_bytes", &Limits::compute_bytes, large},
      {"turn_bytes", &Limits::turn_bytes, 2 * large},
      {"attempts", &Limits::attempts, 100},
      {"delegations", &Limits::delegations, 100, 0},
  }};
  std::string names;
  for (const Entry& entry : entries) {
    names += (names.empty() ? "" : ", ") + std::string(entry.name);
    if (std::string_view(name) != entry.name) continue;
    if (value < entry.least || value > entry.most) {
      throw Error("the limit " + std::string(name) + " must be from " + std::to_string(entry.least) + " to " +
                  std::to_string(entry.most));
    }
    this->*entry.member = static_cast<std::size_t>(value);
    return;
  }
  throw Error("there is no limit " + to_text(name) + "; the limits are " + names);
}

}  // namespace coatcheck
