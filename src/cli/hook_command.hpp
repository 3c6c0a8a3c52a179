#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace coatcheck::cli {

struct HookCommand {
  std::string subject;  ///< The client, or the code of a refused call.
  std::vector<std::string> files;
  std::string config;
  bool for_user = false;
  bool yes = false;
  bool json = false;
};

/// Runs the function of hook/commands.hpp that is named `action`, on this machine.
[[nodiscard]] int hook_command(std::string_view action, const HookCommand& command);

}  // namespace coatcheck::cli
