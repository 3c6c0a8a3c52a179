#include "coatcheck/guard.hpp"

#include <memory>

#include "calls.hpp"

namespace coatcheck::js {

Object open_guard(const Call& call) {
  const auto session =
      std::make_shared<GuardSession>(Guard(call.head.at("options")), member(call.head, "state"));
  return [session](const Call& next) {
    return frame(next.method == "state" ? session->state() : session->judge_text(next.body));
  };
}

}  // namespace coatcheck::js
