#pragma once

// Which of an MCP server's tools may reach the planner: docs/configuration.md.

#include <optional>
#include <string>
#include <vector>

#include "coatcheck/json.hpp"

namespace coatcheck::models {

/// What is pinned of an entry of `tools/list`: `{"description", "inputSchema", "outputSchema"}`. Throws
/// `Error`, with the cause, if the tool can't be used.
[[nodiscard]] Json definition_in(const Json& described);

/// Why a tool is left out, given what `Pins::check` returned.
[[nodiscard]] const char* why_unpinned(const Json& earlier);

/// The tool definitions that were seen on first use, and those accepted since.
///
/// Pins go by the server's name, so a new version on its command line is still checked. A tool with no
/// pin is taken on trust only the first time that the server is started in this way; a server could
/// otherwise dodge its pins by renaming a tool.
class Pins {
 public:
  struct Server {
    std::string name;
    std::vector<std::string> launch;  ///< How it is started or reached.
  };

  /// `text` is that of the file at `place`, if there is one. Throws `Error` if it is damaged or newer.
  Pins(const std::optional<std::string>& text, const std::string& place);

  /// Returns nothing if `definition` is pinned, as it now is on first use. Else returns what was last
  /// pinned for the tool, or null if the tool is new.
  [[nodiscard]] std::optional<Json> check(const Server& server, const std::string& tool,
                                          const Json& definition);
  void pin(const Server& server, const std::string& tool, const Json& definition);
  /// Ends the server's first use.
  void mark_used(const Server& server);
  /// The file's new text, if anything changed.
  [[nodiscard]] std::optional<std::string> changed_text() const;

 private:
  JsonObject& entry_of(const Server& server);
  bool was_used(const Server& server);

  JsonObject servers_;
  bool changed_ = false;
};

}  // namespace coatcheck::models
