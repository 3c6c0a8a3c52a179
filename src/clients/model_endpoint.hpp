#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "clients/http.hpp"
#include "coatcheck/model_servers.hpp"

namespace coatcheck::clients {

/// What the model APIs have in common: retries, limits, and errors that hold no key.
class ModelEndpoint {
 public:
  /// Gets the status and text of a refusal. Returns true if it changed the request, to be sent again.
  using Adapter = std::function<bool(long status, const std::string& text, JsonObject& request)>;

  /// Throws `Error` for a bad setting. `path` goes after the server's `base_url`.
  ModelEndpoint(ModelServer server, std::string_view path, Headers headers);

  [[nodiscard]] const ModelServer& server() const { return server_; }

  /// The server's `parameters`, the model's name and the prompt's messages.
  [[nodiscard]] JsonObject request_for(const Prompt& prompt) const;
  /// The JSON of a successful reply.
  [[nodiscard]] Json post(JsonObject request, const std::stop_token& stop, const Adapter& adapt = {}) const;
  /// The text of a message's content: a string, or a list whose blocks other than text are skipped.
  [[nodiscard]] std::string text_of(const Json& content) const;

  /// Throws `Error` with the model's name and `cause`, which may hold the server's text.
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_as_cut_off() const;

 private:
  HttpHead send(const JsonObject& request, const std::stop_token& stop, std::string& reply) const;
  /// The setting that is likely to be wrong.
  [[nodiscard]] std::string advice_on(long status) const;
  [[nodiscard]] Json read_success(const std::string& reply) const;

  ModelServer server_;
  std::string url_;
  Headers headers_;
};

}  // namespace coatcheck::clients
