#pragma once

// How JSON-RPC messages reach an MCP server, and the parts of JSON-RPC that both ways share.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clients/http.hpp"
#include "clients/peer.hpp"
#include "coatcheck/mcp.hpp"

namespace coatcheck::clients {

/// The first revision without a handshake, sessions or requests from the server.
inline constexpr const char* modern_revision = "2026-07-28";
inline constexpr int method_not_found = -32601;

/// The server answered with an error.
class Refused : public Error {
 public:
  Refused(const std::string& message, Json rpc_error) : Error(message), error(std::move(rpc_error)) {}
  Json error;  ///< The JSON-RPC error, or null if there was only an HTTP status.
};

/// The server answered 429.
class Busy : public Refused {
 public:
  Busy(const std::string& message, std::chrono::seconds wait)
      : Refused(message, nullptr), retry_after(wait) {}
  std::chrono::seconds retry_after;  ///< Zero if the server names no time.
};

/// The server no longer knows the session, and so has not carried the request out.
class SessionGone : public Broken {
 public:
  using Broken::Broken;
};

struct Outgoing {
  JsonObject message;
  std::string revision;  ///< Empty before a handshake has settled it.
  Headers mirrored;      ///< The arguments that the tool wants in HTTP headers too.
};

/// Safe to use from several threads. It sends no message twice.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Returns the response, whose id is the request's. If `patience` ends first, a tool call is
  /// cancelled. Throws `Broken`, `Refused`, `TooDeep`, `Stopped`, `TimedOut` or another `Error`.
  virtual Json request(const Outgoing& request, const Patience& patience) = 0;
  virtual void notify(const Outgoing& notification, const Patience& patience) = 0;
  /// Whether the program or the session has ended, so that only a new transport can reach the server.
  [[nodiscard]] virtual bool ended() const = 0;
  /// The last of what the program wrote besides its messages.
  [[nodiscard]] virtual std::string log() const { return ""; }
};

[[nodiscard]] std::unique_ptr<Transport> open_stdio(const McpServer& server, std::size_t largest_message);
[[nodiscard]] std::unique_ptr<Transport> open_http(const McpServer& server, std::size_t largest_message);

/// The messages in a value that is one, or a batch. Other JSON, such as a log line, holds none.
[[nodiscard]] std::vector<Json> messages_in(Json value);
[[nodiscard]] bool is_response(const Json& message);
/// The response to a server's own request, if `message` is one. Only a ping succeeds: a server gets no
/// model, no question to the user and no list of folders.
[[nodiscard]] std::optional<JsonObject> response_to(const Json& message);
/// What tells the server that nobody waits for `request` any more, if that is a tool call.
[[nodiscard]] std::optional<JsonObject> cancellation_of(const JsonObject& request);
[[nodiscard]] TooLarge too_large(std::size_t largest_message);

}  // namespace coatcheck::clients
