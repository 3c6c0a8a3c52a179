#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "clients/mcp_transport.hpp"

namespace coatcheck::clients {

/// A transport on which both sides have agreed on a revision of the protocol.
class Link {
 public:
  /// Starts the program, if the server is one. One of the next two must succeed before any request.
  Link(const McpServer& server, std::size_t largest_message);

  /// Asks which revisions the server speaks, and agrees on one. Returns false if the question has ended
  /// or confused the server.
  [[nodiscard]] bool agree_after_probe(const Patience& patience);
  /// The handshake of the older revisions.
  void initialize(const Patience& patience);

  /// Returns the result. Throws `Refused` for an error, and what `Transport::request` throws. Safe to
  /// call from several threads.
  Json request(const char* method, JsonObject params, const Patience& patience, Headers mirrored = {});

  [[nodiscard]] bool is_modern() const { return revision_ == modern_revision; }
  [[nodiscard]] const Transport& transport() const { return *transport_; }

 private:
  enum class Discovery : std::uint8_t { modern, older, silence };

  Discovery discover(const Patience& patience);

  std::unique_ptr<Transport> transport_;
  std::string revision_;
  std::string older_revision_;  ///< The one to ask for in a handshake.
  std::atomic<std::int64_t> last_id_ = 0;
};

/// Starts the program or reaches the URL, and finds a revision that both speak. If that fails, it sets
/// `log` to what the program wrote, and throws `Error`.
[[nodiscard]] std::shared_ptr<Link> open_link(const McpServer& server, std::size_t largest_message,
                                              const Patience& patience, std::string& log);

}  // namespace coatcheck::clients
