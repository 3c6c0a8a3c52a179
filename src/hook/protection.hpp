#pragma once

// Keeps an agent from turning its own guard off. It goes by the paths that a call names, so a script that
// the call merely starts is beyond it.

#include <string>
#include <string_view>
#include <vector>

#include "hook/event.hpp"
#include "hook/machine.hpp"

namespace coatcheck::hook {

class Protection {
 public:
  /// Guards the configuration, the state, the program, and the settings of every client.
  Protection(Machine& machine, const Client& client, std::string config);

  /// A sentence for the user if the call may change one of those, or runs `coatcheck hook`. Otherwise empty.
  [[nodiscard]] std::string danger_in(const Event& call) const;

 private:
  Machine& machine_;
  const Client& client_;
  std::string config_;
};

}  // namespace coatcheck::hook
