#include "clients/config.hpp"

#include "clients/contract_files.hpp"
#include "clients/http.hpp"
#include "conversation/permit_keys.hpp"
#include "host/files.hpp"
#include "host/machine.hpp"
#include "kernel/permit.hpp"
#include "toml/section.hpp"
#include "url/text.hpp"

namespace coatcheck {
namespace {

namespace fs = std::filesystem;

constexpr const char* a_url = "a URL that starts with http:// or https://";

/// Never repeats the value, which is a key itself if the user mistook what belongs here.
void check_variable(const Section& section, std::string_view key, const std::string& name) {
  const auto is_plain = [](char c) { return c == '_' || text::is_alphanumeric(c); };
  if (name.empty() || !std::ranges::all_of(name, is_plain)) {
    section.demand(key, "the name of an environment variable, not its value");
  }
}

std::optional<std::string> key_variable(const Section& section) {
  std::optional<std::string> name = section.string("key_env");
  if (name) check_variable(section, "key_env", *name);
  return name;
}

std::map<std::string, std::string> header_variables(const Section& section) {
  std::map<std::string, std::string> variables = section.string_table("headers_from");
  for (const auto& [header, name] : variables) check_variable(section.section("headers_from"), header, name);
  return variables;
}

JsonObject read_parameters(const Section& parameters) {
  for (const char* key : {"model", "messages", "system", "stream", "tools", "functions", "mcp_servers",
                          "web_search_options", "max_tokens", "max_completion_tokens", "response_format"}) {
    if (parameters.has(key)) parameters.demand(key, "left out: Coatcheck decides it");
  }
  return parameters.to_json();
}

/// `model` holds the defaults.
ModelConfig read_model(const Section& section, ModelConfig model) {
  section.allow({"api", "base_url", "model", "key_env", "instructions", "max_tokens", "timeout", "max_wait",
                 "parameters", "headers", "headers_from", "concurrency"});
  ModelServer& server = model.server;
  if (const auto api = section.string("api")) {
    if (api != "openai" && api != "anthropic") section.demand("api", R"("openai" or "anthropic")");
    model.api = api == "openai" ? ModelConfig::Api::openai : ModelConfig::Api::anthropic;
  }
  if (const auto url = section.string("base_url"); url && url != server.base_url) {
    // A key is for the server that it was given for alone.
    model.key_env.clear();
    model.headers_from.clear();
    server.headers.clear();
    server.parameters.clear();
    server.base_url = *url;
  }
  if (!clients::is_http_url(server.base_url)) section.demand("base_url", a_url);
  server.model = section.string("model").value_or(server.model);
  if (server.model.empty()) section.demand("model", "the name of a model");
  server.max_tokens = section.count("max_tokens").value_or(server.max_tokens);
  server.concurrency = section.count("concurrency").value_or(server.concurrency);
  server.timeout = section.seconds("timeout").value_or(server.timeout);
  server.max_wait = section.seconds("max_wait").value_or(server.max_wait);
  if (section.has("parameters")) server.parameters = read_parameters(section.section("parameters"));
  if (section.has("headers")) server.headers = section.string_table("headers");
  if (section.has("headers_from")) model.headers_from = header_variables(section);
  model.key_env = key_variable(section).value_or(model.key_env);
  model.instructions = section.string("instructions").value_or("");
  return model;
}

void read_program(const Section& section, const fs::path& folder, ServerConfig& config) {
  section.allow({"command", "args", "cwd", "env", "env_from", "prefix", "include", "start_timeout",
                 "call_timeout", "concurrency"});
  McpServer& server = config.server;
  server.command = section.string("command").value_or("");
  if (server.command.empty()) section.demand("command", "a program to start, unless there is a `url`");
  server.args = section.strings("args");
  server.cwd = (fs::absolute(folder / ".") / section.string("cwd").value_or("")).lexically_normal();
  server.env = section.string_table("env");
  config.env_from = section.strings("env_from");
  for (const std::string& name : config.env_from) check_variable(section, "env_from", name);
}

void read_endpoint(const Section& section, ServerConfig& config) {
  if (section.has("command")) section.fail("url", "a server has a `command` or a `url`, not both");
  section.allow({"url", "headers", "headers_from", "key_env", "prefix", "include", "start_timeout",
                 "call_timeout", "concurrency"});
  config.server.url = *section.string("url");
  if (!clients::is_http_url(config.server.url)) section.demand("url", a_url);
  config.server.headers = section.string_table("headers");
  config.headers_from = header_variables(section);
  config.key_env = key_variable(section).value_or("");
}

ServerConfig read_server(const std::string& name, const Section& section, const fs::path& folder) {
  ServerConfig config;
  if (section.has("url")) {
    read_endpoint(section, config);
  } else {
    read_program(section, folder, config);
  }
  McpServer& server = config.server;
  server.name = name;
  server.prefix = section.string("prefix").value_or("");
  if (text::escape_line(server.prefix) != server.prefix) section.demand("prefix", "visible text");
  server.contracts = clients::included_contracts(section, folder, server.prefix);
  server.start_timeout = section.seconds("start_timeout").value_or(server.start_timeout);
  server.call_timeout = section.seconds("call_timeout").value_or(server.call_timeout);
  server.concurrency = section.count("concurrency").value_or(server.concurrency);
  return config;
}

Limits read_limits(const Section& section) {
  Limits limits;
  for (const std::string& name : section.keys()) {
    const std::int64_t value = *section.integer(name);
    try {
      limits.set(name.c_str(), value);
    } catch (const Error& error) {
      section.fail(name, error.what());
    }
  }
  return limits;
}

/// Each contract of `upper` replaces the whole of one in `lower`.
JsonObject overlay(JsonObject lower, const JsonObject& upper) {
  for (const auto& [tool, contract] : upper) lower[tool] = contract;
  return lower;
}

/// The file's own contracts come before what a server includes, and that before what the file includes.
void read_servers_and_contracts(const Section& file, Config& config) {
  const fs::path folder = config.path.parent_path();
  const JsonObject own = clients::contracts_in(file);
  const JsonObject shared = clients::included_contracts(file, folder, "");
  config.includes = file.strings("include");
  config.contracts = shared;
  const Section servers = file.section("servers");
  for (const std::string& name : servers.keys()) {
    McpServer& server = config.servers.emplace_back(read_server(name, servers.section(name), folder)).server;
    config.contracts = overlay(std::move(config.contracts), server.contracts);
    server.contracts = overlay(overlay(shared, server.contracts), own);
  }
  config.contracts = overlay(std::move(config.contracts), own);
}

Json read_permit(const Section& permit, const JsonObject& contracts) {
  Json keys = permit.to_json();
  try {
    const std::string tool = parse_permit(keys).tool;
    if (const Json* declared = contracts.if_contains(tool)) {
      const Contract contract = parse_contract(tool, *declared);
      static_cast<void>(parse_permit(keys, &contract));
    }
  } catch (const Error& error) {
    throw Error(permit.place() + ": " + text::escape_line(error.what()));
  }
  return keys;
}

Section open_file(const fs::path& path) {
  std::string text;
  try {
    text = read_text(path);
  } catch (const Error& error) {
    throw Error(text::escape_line(error.what()));
  }
  return Section::parse(text, path.string());
}

}  // namespace

Config load_config(const fs::path& path) {
  const Section file = open_file(path);
  file.allow({"include", "journal", "user", "planner", "reader", "delegate", "servers", "tools", "permits",
              "limits", "guard"});
  Config config{.path = path};

  const Section user = file.section("user");
  user.allow({"addresses", "time_zone"});
  config.addresses = user.strings("addresses");
  config.time_zone = user.string("time_zone").value_or("");
  if (user.has("time_zone") && !is_time_zone(config.time_zone)) {
    user.demand("time_zone", "an IANA name from /usr/share/zoneinfo, such as Europe/Berlin");
  }

  if (file.has("planner")) config.planner = read_model(file.section("planner"), {});
  if (file.has("reader")) {
    config.reader = read_model(file.section("reader"), config.planner.value_or(ModelConfig()));
  }
  if (file.has("delegate")) {
    const Section delegate = file.section("delegate");
    if (delegate.has("instructions"))
      delegate.demand("instructions", "left out: a delegate gets only its task");
    const std::optional<ModelConfig>& defaults = config.reader ? config.reader : config.planner;
    config.delegate = read_model(delegate, defaults.value_or(ModelConfig()));
  }
  read_servers_and_contracts(file, config);
  for (const Section& permit : file.sections("permits")) {
    config.permits.push_back(read_permit(permit, config.contracts));
    config.permit_places.push_back(permit.place());
  }
  config.journal = file.boolean("journal").value_or(config.journal);
  config.limits = read_limits(file.section("limits"));

  const Section guard = file.section("guard");
  guard.allow({"mode", "own_hosts"});
  config.own_hosts = guard.strings("own_hosts");
  config.guard_mode = guard.string("mode").value_or(config.guard_mode);
  if (config.guard_mode != "enforce" && config.guard_mode != "audit" && config.guard_mode != "off") {
    guard.demand("mode", R"("enforce", "audit" or "off")");
  }
  return config;
}

}  // namespace coatcheck
