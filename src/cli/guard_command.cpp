#include "cli/guard_command.hpp"

#include <algorithm>
#include <iostream>
#include <string>

#include "clients/config.hpp"
#include "coatcheck/guard.hpp"
#include "host/audit_log.hpp"

namespace coatcheck::cli {
namespace {

Guard configured_guard(const GuardCommand& command) {
  JsonObject options{{"approvals", command.approvals}};
  const std::filesystem::path path = command.config.value_or("coatcheck.toml");
  if (command.config || std::filesystem::exists(path)) {
    const Config config = load_config(path);
    options["contracts"] = config.contracts;
    options["addresses"] = JsonArray(config.addresses.begin(), config.addresses.end());
    options["own_hosts"] = JsonArray(config.own_hosts.begin(), config.own_hosts.end());
    if (std::ranges::count(config.includes, "coding") > 0)
      options["include"].emplace_array().push_back("coding");
    options["mode"] = config.guard_mode;
  }
  return Guard(options);
}

}  // namespace

int guard_command(const GuardCommand& command) {
  const Guard guard = configured_guard(command);
  std::optional<AuditLog> log;
  if (command.audit) log.emplace(*command.audit);

  std::ios::sync_with_stdio(false);
  for (std::string line; std::getline(std::cin, line);) {
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    Json reply = guard.judge_text(line);
    // The audit comes first, so that no call is allowed which could not be recorded.
    for (const Json& decision : reply.at("audit").as_array()) {
      if (log) {
        log->append(audit_line(decision.as_object()));
      } else if (decision.at("verdict") != "allow") {
        std::cerr << to_text(audit_line(decision.as_object())) + '\n';
      }
    }
    reply.as_object().erase("audit");
    if (!(std::cout << to_text(reply) << '\n' << std::flush)) throw Error("cannot write to standard output");
  }
  return 0;
}

}  // namespace coatcheck::cli
