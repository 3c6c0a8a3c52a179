#include "cli/hook_command.hpp"

#include <unistd.h>

#include <csignal>
#include <iostream>
#include <sstream>

#include "cli/hook_machine.hpp"
#include "hook/commands.hpp"

namespace coatcheck::cli {
namespace {

int run_hook(hook::Machine& machine, const HookCommand& command) {
  std::signal(SIGALRM, [](int) {
    constexpr std::string_view notice = "coatcheck: the hook ran out of time\n";
    [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, notice.data(), notice.size());
    ::_exit(hook::failed);
  });
  ::alarm(hook::deadline_seconds);
  std::ios::sync_with_stdio(false);
  std::ostringstream event;
  event << std::cin.rdbuf();
  return hook::run(machine, command.subject, command.config, event.view());
}

}  // namespace

int hook_command(std::string_view action, const HookCommand& command) {
  HookMachine machine;
  const hook::Scope scope = command.for_user ? hook::Scope::user : hook::Scope::project;
  if (action == "install") return hook::install(machine, command.subject, scope);
  if (action == "uninstall") return hook::uninstall(machine, command.subject, scope);
  if (action == "check") return hook::check(machine, command.subject, scope);
  if (action == "allow")
    return hook::allow(machine, command.subject, command.yes ? hook::Consent::given : hook::Consent::ask);
  if (action == "replay")
    return hook::replay(machine, command.files, command.config,
                        command.json ? hook::Format::json : hook::Format::text);
  return run_hook(machine, command);
}

}  // namespace coatcheck::cli
