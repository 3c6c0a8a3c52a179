#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "coatcheck/json.hpp"
#include "coatcheck/mcp.hpp"
#include "host/files.hpp"

namespace coatcheck::clients {

/// The tool definitions that may reach the planner: those seen on first use, and those accepted since.
///
/// Pins go by the server's name, so a new version on its command line is still checked. A tool with no
/// pin is taken on trust only the first time that the server is started in this way; a server could
/// otherwise dodge its pins by renaming a tool.
class Pins {
 public:
  /// Locks the file until destroyed. Throws `Error` if it is damaged or newer, and leaves it as it is.
  explicit Pins(std::filesystem::path file);

  /// Returns nothing if `definition` is pinned, as it now is on first use. Else returns what was last
  /// pinned for the tool, or null if the tool is new.
  [[nodiscard]] std::optional<Json> check(const McpServer& server, const std::string& tool,
                                          const Json& definition);
  void pin(const McpServer& server, const std::string& tool, const Json& definition);
  /// Ends the server's first use.
  void mark_used(const McpServer& server);
  /// Writes the file, if anything changed.
  void save();

 private:
  JsonObject& entry_of(const McpServer& server);
  bool was_used(const McpServer& server);

  std::filesystem::path file_;
  Descriptor lock_;
  JsonObject servers_;
  bool changed_ = false;
};

}  // namespace coatcheck::clients
