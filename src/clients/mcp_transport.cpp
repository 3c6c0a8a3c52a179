#include "clients/mcp_transport.hpp"

namespace coatcheck::clients {

std::vector<Json> messages_in(Json value) {
  std::vector<Json> messages;
  const auto take = [&](Json& message) {
    if (member(message, "jsonrpc") == "2.0") messages.push_back(std::move(message));
  };
  if (JsonArray* batch = value.if_array()) {
    std::ranges::for_each(*batch, take);
  } else {
    take(value);
  }
  return messages;
}

bool is_response(const Json& message) { return member(message, "method").is_null(); }

std::optional<JsonObject> response_to(const Json& message) {
  if (is_response(message) || member(message, "id").is_null()) return std::nullopt;
  JsonObject response{{"jsonrpc", "2.0"}, {"id", member(message, "id")}};
  if (member(message, "method") == "ping") {
    response["result"] = JsonObject();
  } else {
    response["error"] = JsonObject{{"code", method_not_found}, {"message", "Method not found"}};
  }
  return response;
}

std::optional<JsonObject> cancellation_of(const JsonObject& request) {
  if (request.at("method") != "tools/call") return std::nullopt;
  return JsonObject{{"jsonrpc", "2.0"},
                    {"method", "notifications/cancelled"},
                    {"params", JsonObject{{"requestId", request.at("id")}}}};
}

TooLarge too_large(std::size_t largest_message) {
  return TooLarge("a message is larger than " + std::to_string(largest_message) +
                  " bytes, which is past the limit value_bytes");
}

}  // namespace coatcheck::clients
