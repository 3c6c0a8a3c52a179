#include "kernel/record.hpp"

namespace coatcheck {

void Record::begin(TurnRecord turn) {
  if (turns++ > 0) {
    std::vector<PlanRecord>& plans = earlier.emplace_back(std::move(last.turn)).plans;
    if (!plans.empty()) plans = {{plans.front().text}};
  }
  while (earlier.size() > turns_kept) earlier.erase(earlier.begin());
  last = {.turn = std::move(turn), .wrote_hidden = last.wrote_hidden};
}

}  // namespace coatcheck
