#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "clients/peer.hpp"

namespace coatcheck::clients {

struct HttpRequest {
  std::string method = "POST";
  std::string url;
  Headers headers;
  std::string body;  ///< JSON, for a POST.
};

struct HttpHead {
  long status = 0;
  std::string content_type;             ///< In lower case.
  std::string session;                  ///< Mcp-Session-Id.
  std::chrono::seconds retry_after{0};  ///< Zero if the server names no time.
  std::string should_retry;             ///< X-Should-Retry, by which model servers overrule the status.

  [[nodiscard]] bool ok() const { return status / 100 == 2; }
  [[nodiscard]] std::string status_text() const { return models::status_text(status); }
};

/// Gets each piece of a body, and returns whether it wants more. What it throws is passed on.
using BodyReader = std::function<bool(const HttpHead&, std::string_view)>;

/// Sends the request exactly once, and follows no redirect. Throws `Broken`, `Stopped` or `TimedOut`.
HttpHead exchange(const HttpRequest& request, const Patience& patience, const BodyReader& read);

/// Whether `url` is a whole http or https URL.
[[nodiscard]] bool is_http_url(const std::string& url);

}  // namespace coatcheck::clients
