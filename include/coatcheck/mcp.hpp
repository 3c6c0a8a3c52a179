#pragma once

// Tools from Model Context Protocol servers, over stdio or Streamable HTTP.

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "coatcheck/json.hpp"
#include "coatcheck/limits.hpp"
#include "coatcheck/tool.hpp"

namespace coatcheck {

/// Has either `command` or `url`.
struct McpServer {
  std::string name;  ///< For messages.

  std::string command;  ///< A path, or a name to look up in PATH. No shell is involved.
  std::vector<std::string> args;
  /// The program gets these, and of this process's variables only a few such as PATH and HOME.
  std::map<std::string, std::string> env;
  std::filesystem::path cwd;  ///< Defaults to this process's.

  std::string url;
  std::map<std::string, std::string> headers;  ///< Their values go into no error text.

  std::string prefix;    ///< Goes before the name of each tool.
  JsonObject contracts;  ///< By the tool's name, prefix included.
  std::chrono::milliseconds start_timeout = std::chrono::minutes(1);  ///< To start and list the tools.
  std::chrono::milliseconds call_timeout = std::chrono::minutes(5);
  std::size_t concurrency = 8;  ///< How many calls may be open at once, of all its tools together.
};

struct McpOptions {
  Limits limits;  ///< A result past `value_bytes` ends the attempt as `LIMIT`.
  /// Gets a line, safe to print, for each tool that is left out, or whose schema is not checked
  /// whole. Called before `mcp_tools` returns.
  std::function<void(const std::string&)> on_notice;
  /// Where descriptions and schemas are pinned. Defaults to a file under XDG_STATE_HOME.
  std::filesystem::path pins_file;
  /// Tools whose changed description or schema the user has seen and accepts.
  std::vector<std::string> accept;
};

/// Starts the servers side by side and returns their tools, less those that differ from their pins.
/// A server ends when the last copy of its tools is destroyed, or with this process. Throws `Error`,
/// with a line that is safe to print, if a server can't be used or two tools have one name.
[[nodiscard]] std::vector<Tool> mcp_tools(const std::vector<McpServer>& servers,
                                          const McpOptions& options = {}, const std::stop_token& stop = {});

}  // namespace coatcheck
