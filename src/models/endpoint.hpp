#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "models/api.hpp"

namespace coatcheck::models {

/// A response is given up once its body is larger than this.
inline constexpr std::size_t largest_response = std::size_t{16} << 20;

/// One model on one server: where requests go, and which wording has worked. Safe to use from several
/// threads.
class Endpoint {
 public:
  /// Throws `Error` for a bad setting.
  Endpoint(const Api& api, ModelServer server);

  [[nodiscard]] const Api& api() const { return api_; }
  [[nodiscard]] const ModelServer& server() const { return server_; }
  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] const Headers& headers() const { return headers_; }
  /// The same for all models that share a server's rate limit. It holds the key.
  [[nodiscard]] std::string account() const;

  /// The wording to try first for a prompt with this schema.
  [[nodiscard]] Dialect dialect_for(const Json& schema) const;
  /// `worked` got a reply for this schema. `general` is what that shows about the server, whatever the
  /// schema.
  void learn(const Json& schema, const Dialect& worked, const Dialect& general);

  /// One line with the model's name and `cause`, which may hold the server's text. It holds no secret.
  [[nodiscard]] std::string describe(std::string_view cause) const;
  /// The same for a request that passed `timeout`.
  [[nodiscard]] std::string describe_timeout() const;
  /// The same for a response past `largest_response`.
  [[nodiscard]] std::string describe_excess() const;

 private:
  const Api& api_;
  const ModelServer server_;
  const std::string url_;
  Headers headers_;
  std::vector<std::string> secrets_;

  mutable std::mutex mutex_;
  Dialect general_;
  bool takes_schemas_ = false;
  std::map<std::size_t, Dialect> by_schema_;  ///< By the hash of each schema that was refused.
};

}  // namespace coatcheck::models
