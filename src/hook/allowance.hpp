#pragma once

// How a user lets one refused call through, where the client can't ask.

#include <string>

#include "hook/conversation.hpp"
#include "hook/machine.hpp"

namespace coatcheck::hook {

/// The standing of one exact call in one conversation.
class Allowance {
 public:
  Allowance(Machine& machine, const Event& call, const Decision& decision);

  /// Keeps the call for `hook allow` to show, and returns the code for it.
  [[nodiscard]] std::string offer();
  /// Whether the user has allowed the call since it last ran. That is then used up. It is marked so in the
  /// `archive`, since a project's hook and the user's may both have to use it.
  [[nodiscard]] bool use(GuardArchive& archive);

 private:
  Machine& machine_;
  JsonObject record_;
  std::string digest_;
};

}  // namespace coatcheck::hook
