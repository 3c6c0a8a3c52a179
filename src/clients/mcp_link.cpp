#include "clients/mcp_link.hpp"

#include <array>
#include <utility>

namespace coatcheck::clients {
namespace {

using namespace std::chrono_literals;

/// The revisions with a handshake, newest first.
constexpr std::array older_revisions = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"};
constexpr int unsupported_revision = -32022;
constexpr auto probe_time = 3s;

JsonObject client_info() { return {{"name", "coatcheck"}, {"version", COATCHECK_VERSION}}; }

/// The newest revision with a handshake among those that a server offers.
const char* older_revision_among(const JsonArray& offered) {
  for (const char* revision : older_revisions) {
    if (std::ranges::count(offered, Json(revision)) > 0) return revision;
  }
  throw Error("it speaks the revisions " + to_text(offered) + " of MCP, and Coatcheck speaks " +
              older_revisions.back() + " to " + modern_revision);
}

}  // namespace

Link::Link(const McpServer& server, std::size_t largest_message, const Patience& patience, std::string& log)
    : older_revision_(older_revisions.front()) {
  const auto open = server.url.empty() ? open_stdio : open_http;
  transport_ = open(server, largest_message);
  try {
    if (agree_after_probe(patience)) return;
    patience.check();
    // The probe ends or confuses some older servers, so a fresh one gets the handshake first.
    transport_.reset();
    transport_ = open(server, largest_message);
    initialize(patience);
  } catch (const Error&) {
    if (transport_) log = transport_->log();
    throw;
  }
}

bool Link::agree_after_probe(const Patience& patience) {
  try {
    const Discovery discovery =
        discover(patience.at_most(std::min<std::chrono::milliseconds>(probe_time, patience.left() / 4)));
    if (discovery == Discovery::modern) return true;
    try {
      initialize(patience.at_most(patience.left() / 2));
      return true;
    } catch (const Refused&) {
      // The silence may have been a modern server's slow start.
      return discovery == Discovery::silence && discover(patience) == Discovery::modern;
    }
  } catch (const Broken&) {
    return false;
  } catch (const TimedOut&) {
    return false;
  }
}

Link::Discovery Link::discover(const Patience& patience) {
  revision_ = modern_revision;
  Json offered;
  try {
    offered = member(request("server/discover", {}, patience), "supportedVersions");
    if (std::ranges::count(list_in(offered), Json(modern_revision)) > 0) return Discovery::modern;
  } catch (const Refused& refusal) {
    if (member(refusal.error, "code") == unsupported_revision) {
      offered = member(member(refusal.error, "data"), "supported");
    }
  } catch (const TimedOut&) {
    return Discovery::silence;
  }
  if (offered.is_array()) older_revision_ = older_revision_among(offered.get_array());
  return Discovery::older;
}

void Link::initialize(const Patience& patience) {
  revision_.clear();
  const Json result = request(
      "initialize",
      {{"protocolVersion", older_revision_}, {"capabilities", JsonObject()}, {"clientInfo", client_info()}},
      patience);
  JsonArray offered;
  offered.push_back(member(result, "protocolVersion"));
  revision_ = older_revision_among(offered);
  transport_->notify({{{"jsonrpc", "2.0"}, {"method", "notifications/initialized"}}, revision_}, patience);
}

Json Link::request(const char* method, JsonObject params, const Patience& patience, Headers mirrored) {
  if (is_modern()) {
    params["_meta"] = JsonObject{{"io.modelcontextprotocol/protocolVersion", modern_revision},
                                 {"io.modelcontextprotocol/clientInfo", client_info()},
                                 {"io.modelcontextprotocol/clientCapabilities", JsonObject()}};
  }
  JsonObject message{{"jsonrpc", "2.0"}, {"id", ++last_id_}, {"method", method}};
  message["params"] = std::move(params);
  Json response = transport_->request({std::move(message), revision_, std::move(mirrored)}, patience);

  if (const Json& error = member(response, "error"); !error.is_null()) {
    const Json& text = member(error, "message");
    throw Refused(text.is_string() ? std::string(string_in(text)) : to_text(error), error);
  }
  const Json& result = member(response, "result");
  if (!result.is_object()) throw Refused(std::string("the reply to ") + method + " has no result", nullptr);
  if (const Json& type = member(result, "resultType"); !type.is_null() && type != "complete") {
    throw Error("the result is " + to_text(type) + ", and Coatcheck takes only a complete one");
  }
  return std::move(response.at("result"));
}

}  // namespace coatcheck::clients
