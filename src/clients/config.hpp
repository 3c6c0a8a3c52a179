#pragma once

// coatcheck.toml: docs/configuration.md.

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coatcheck/json.hpp"
#include "coatcheck/limits.hpp"
#include "coatcheck/mcp.hpp"
#include "coatcheck/model_servers.hpp"

namespace coatcheck {

struct ModelConfig {
  enum class Api : std::uint8_t { openai, anthropic } api = Api::openai;
  ModelServer server;                               ///< Without its key.
  std::string key_env;                              ///< The variable that holds the key; empty for none.
  std::map<std::string, std::string> headers_from;  ///< For each header, the variable that holds it.
  std::string instructions;
};

struct ServerConfig {
  McpServer server;                                 ///< Without what comes from variables.
  std::vector<std::string> env_from;                ///< Variables to pass on.
  std::map<std::string, std::string> headers_from;  ///< For each header, the variable that holds it.
  std::string key_env;                              ///< The variable that holds a bearer token.
};

struct Config {
  std::filesystem::path path;
  std::vector<std::string> addresses;
  std::string time_zone;  ///< Empty for the machine's.
  std::optional<ModelConfig> planner;
  std::optional<ModelConfig> reader;    ///< Absent if the file has no `[reader]`.
  std::optional<ModelConfig> delegate;  ///< Absent if the file has no `[delegate]`.
  std::vector<ServerConfig> servers;
  /// Every contract by its tool's name, those of included files too. Each passes `parse_contract`.
  JsonObject contracts;
  std::vector<std::string> includes;       ///< The top-level `include`, as it was written.
  JsonArray permits;                       ///< As they were written. Each passes `parse_permit`.
  std::vector<std::string> permit_places;  ///< "FILE:LINE" of each permit, safe to print.
  bool journal = true;
  Limits limits;
  std::string guard_mode = "enforce";  ///< Or "audit", or "off".
  std::vector<std::string> own_hosts;  ///< As they were written. The guard checks them.
};

/// Every section is optional. Reads no variable and starts nothing. Throws `Error` with one line that
/// is safe to print: "FILE:LINE: cause".
[[nodiscard]] Config load_config(const std::filesystem::path& path);

}  // namespace coatcheck
