#include "clients/connect.hpp"

#include <cstdlib>
#include <utility>

#include "conversation/setup_checks.hpp"
#include "kernel/setup.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

/// `wanted_by` is the key of the configuration that names the variable.
std::string variable(const std::string& name, const Config& config, const std::string& wanted_by) {
  const char* value = std::getenv(name.c_str());
  if (value != nullptr && *value != '\0') return value;
  throw Error(text::escape_line("the environment variable " + name + " is not set, and `" + wanted_by +
                                "` in " + config.path.string() + " names it"));
}

/// A key that was read from a file often comes with the end of its line.
std::string key_in(const std::string& name, const Config& config, const std::string& wanted_by) {
  std::string key = variable(name, config, wanted_by);
  return key.erase(key.find_last_not_of(" \r\n") + 1);
}

}  // namespace

Model model_of(const ModelConfig& model, const Config& config, const std::string& role) {
  ModelServer server = model.server;
  for (const auto& [header, name] : model.headers_from) {
    server.headers[header] = key_in(name, config, role + ".headers_from");
  }
  if (!model.key_env.empty()) server.key = key_in(model.key_env, config, role + ".key_env");
  return (model.api == ModelConfig::Api::openai ? openai_model : anthropic_model)(std::move(server));
}

Options options_without_tools(const Config& config) {
  Options options;
  if (config.planner) {
    options.planner = model_of(*config.planner, config, "planner");
    options.instructions = config.planner->instructions;
  }
  if (config.reader) {
    options.reader = model_of(*config.reader, config, "reader");
    options.reader_instructions = config.reader->instructions;
  }
  if (config.delegate) options.delegate = model_of(*config.delegate, config, "delegate");
  options.permits = config.permits;
  options.journal = config.journal;
  options.addresses = config.addresses;
  options.time_zone = config.time_zone;
  options.limits = config.limits;
  return options;
}

std::vector<McpServer> servers_of(const Config& config) {
  std::vector<McpServer> servers;
  for (const ServerConfig& wanted : config.servers) {
    McpServer& server = servers.emplace_back(wanted.server);
    const std::string table = "servers." + server.name;
    for (const std::string& name : wanted.env_from)
      server.env[name] = variable(name, config, table + ".env_from");
    for (const auto& [header, name] : wanted.headers_from) {
      server.headers[header] = key_in(name, config, table + ".headers_from");
    }
    if (!wanted.key_env.empty()) {
      server.headers["Authorization"] = "Bearer " + key_in(wanted.key_env, config, table + ".key_env");
    }
  }
  return servers;
}

Options options_with_tools(const Config& config, std::function<void(const std::string&)> on_notice,
                           const std::stop_token& stop) {
  Options options = options_without_tools(config);
  options.tools =
      mcp_tools(servers_of(config), {.limits = config.limits, .on_notice = std::move(on_notice)}, stop);
  return options;
}

void check_permits(const Config& config, const std::vector<Tool>& tools) {
  if (config.permits.empty()) return;
  Setup setup;
  for (const Tool& tool : tools) {
    setup.tools.push_back({.name = tool.name, .contract = parse_contract(tool.name, tool.contract)});
  }
  for (std::size_t i = 0; i < config.permits.size(); ++i) {
    setup.permits = JsonArray(1, config.permits[i]);
    try {
      static_cast<void>(permits_of(setup));
    } catch (const Error& error) {
      throw Error(config.permit_places[i] + ": " + text::escape_line(error.what()));
    }
  }
}

}  // namespace coatcheck
