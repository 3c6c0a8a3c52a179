#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "coatcheck/mcp.hpp"

namespace coatcheck::clients {

/// A tool that a server offers, whether or not it may be used.
struct Offer {
  enum class Standing : std::uint8_t {
    pinned,
    accepted,    ///< It differed from its pin, and the user accepted that just now.
    unaccepted,  ///< It differs from its pin, or it is new.
    unusable,
  };

  std::string server;
  Tool tool;
  Json hints;  ///< The server's annotations. They only feed proposals.
  Standing standing = Standing::pinned;
  Json earlier;         ///< If it differs from its pin: that definition, or null if it is new.
  std::string problem;  ///< If it is left out: why, safe to print.
};

/// What is pinned of a tool: `{"description", "inputSchema", "outputSchema"}`.
[[nodiscard]] Json definition_of(const Tool& tool);

/// `mcp_tools`, but with the tools that are left out, and without notices.
[[nodiscard]] std::vector<Offer> list_offers(const std::vector<McpServer>& servers, const McpOptions& options,
                                             const std::stop_token& stop);

}  // namespace coatcheck::clients
