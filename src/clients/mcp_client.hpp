#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "clients/mcp_link.hpp"
#include "clients/throttle.hpp"
#include "models/mcp_result.hpp"

namespace coatcheck::clients {

/// One MCP server, which is started again if it has ended. Safe to use from several threads. No error
/// text holds a value of the server's `headers` or `env`.
class McpClient {
 public:
  /// What to do when the connection breaks during a call, or the server is too busy for it.
  enum class OnBreak : std::uint8_t { fail, send_again };

  /// Starts nothing. Throws `Error` for a bad setting.
  McpClient(McpServer server, const Limits& limits);

  [[nodiscard]] const McpServer& server() const { return server_; }

  /// Each tool once, as the server describes it. Throws `Error` with a line that is safe to print.
  [[nodiscard]] JsonArray list_tools(const std::stop_token& stop);
  /// Whether the server takes arguments in HTTP headers too. Requires a `list_tools` before.
  [[nodiscard]] bool mirrors_arguments() const { return mirrors_arguments_; }

  /// The result's value. Throws `TooDeep` past a limit, or `Error` with the tool's own error text.
  [[nodiscard]] Json call(const std::string& tool, const Json& arguments, const Headers& mirrored,
                          OnBreak on_break, const models::ResultForm& form, const std::stop_token& stop);

 private:
  std::shared_ptr<Link> link(const Patience& patience, std::string& log);
  Json call_in_turn(const JsonObject& params, const Headers& mirrored, OnBreak on_break,
                    const std::stop_token& stop);
  Json request(const char* method, const JsonObject& params, const Headers& mirrored, OnBreak on_break,
               const Patience& patience, std::string& log);
  JsonArray read_pages(const Patience& patience, std::string& log);
  [[nodiscard]] std::string describe(std::string_view cause, std::string_view log = {}) const;

  const McpServer server_;
  const std::size_t largest_message_;
  std::vector<std::string> secrets_;
  bool mirrors_arguments_ = false;
  Throttle throttle_;

  std::mutex mutex_;
  std::condition_variable_any opened_;
  bool opening_ = false;
  std::shared_ptr<Link> link_;
};

}  // namespace coatcheck::clients
