#include "clients/mcp_link.hpp"

#include <array>
#include <future>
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

/// The link, or null if `agree` returns false.
template <typename Agree>
std::shared_ptr<Link> attempt(const McpServer& server, std::size_t largest_message, std::string& log,
                              Agree agree) {
  auto link = std::make_shared<Link>(server, largest_message);
  try {
    return agree(*link) ? link : nullptr;
  } catch (const Error&) {
    log = link->transport().log();
    throw;
  }
}

}  // namespace

// The probe ends some older servers and silences others, and those need a fresh start with the handshake.
// Silence may also be a slow start, so after half the time the fresh one runs beside the first.
std::shared_ptr<Link> open_link(const McpServer& server, std::size_t largest_message,
                                const Patience& patience, std::string& log) {
  std::stop_source first_is_over;
  std::stop_source settled;
  const std::stop_callback pass_on(patience.stop, [&] { settled.request_stop(); });
  const Patience racing{settled.get_token(), patience.deadline};
  std::string fresh_log;
  auto fresh = std::async(std::launch::async, [&] {
    Patience{first_is_over.get_token()}.sleep(patience.left() / 2);
    racing.check();
    return attempt(server, largest_message, fresh_log, [&](Link& link) {
      link.initialize(racing);
      settled.request_stop();
      return true;
    });
  });
  const auto give_up_fresh = [&] {
    settled.request_stop();
    first_is_over.request_stop();
  };
  try {
    auto first =
        attempt(server, largest_message, log, [&](Link& link) { return link.agree_after_probe(racing); });
    if (first) {
      give_up_fresh();
      return first;
    }
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the fresh one has won, or is stopped too.
  } catch (...) {
    give_up_fresh();
    throw;
  }
  first_is_over.request_stop();
  try {
    return fresh.get();
  } catch (const Error&) {
    log = fresh_log;
    throw;
  }
}

Link::Link(const McpServer& server, std::size_t largest_message)
    : transport_((server.url.empty() ? open_stdio : open_http)(server, largest_message)),
      older_revision_(older_revisions.front()) {}

bool Link::agree_after_probe(const Patience& patience) {
  try {
    const Discovery discovery =
        discover(patience.at_most(std::min<std::chrono::milliseconds>(probe_time, patience.left() / 4)));
    if (discovery == Discovery::modern) return true;
    try {
      initialize(patience);
      return true;
    } catch (const Refused&) {
      // The silence may have been a modern server's slow start.
      return discovery == Discovery::silence && discover(patience) == Discovery::modern;
    }
  } catch (const Broken&) {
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
