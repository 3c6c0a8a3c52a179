// MCP over Streamable HTTP: a POST for each message, answered with JSON or with a stream of events.

#include <atomic>
#include <mutex>

#include "clients/event_stream.hpp"
#include "clients/mcp_headers.hpp"
#include "clients/mcp_transport.hpp"
#include "url/text.hpp"

namespace coatcheck::clients {
namespace {

using namespace std::chrono_literals;

/// For a message that is only good manners, so that a dead server does not delay a stop.
constexpr auto courtesy_time = 1s;
constexpr int most_fruitless_reconnects = 5;

class HttpTransport final : public Transport {
 public:
  HttpTransport(const McpServer& server, std::size_t largest_message)
      : url_(server.url), headers_(server.headers), largest_message_(largest_message) {}

  ~HttpTransport() override {
    if (!session_.empty() && !ended_) send_as_courtesy(http_request("DELETE", session_revision_));
  }

  Json request(const Outgoing& request, const Patience& patience) override {
    patience.check();
    try {
      return await(request, patience);
    } catch (const Error&) {
      // The modern revision takes the closed connection as the cancellation.
      const bool gave_up = patience.stop.stop_requested() || patience.left() <= 0ms;
      const std::optional<JsonObject> cancellation = cancellation_of(request.message);
      if (gave_up && cancellation && request.revision != modern_revision) {
        send_as_courtesy(post_of({*cancellation, request.revision}));
      }
      throw;
    }
  }

  void notify(const Outgoing& notification, const Patience& patience) override {
    exchange(post_of(notification), patience, ignore_body);
  }

  bool ended() const override { return ended_; }

 private:
  /// What has come back for one request so far.
  struct Reading {
    const Outgoing& request;
    const Patience& patience;
    EventStream events;
    std::string body;
    Json response;
  };

  static bool ignore_body(const HttpHead& /*head*/, std::string_view /*piece*/) { return false; }
  static bool is_stream(const HttpHead& head) {
    return head.ok() && head.content_type.starts_with("text/event-stream");
  }

  static void send_as_courtesy(const HttpRequest& request) {
    try {
      exchange(request, Patience().at_most(courtesy_time), ignore_body);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the outcome changes nothing.
    }
  }

  HttpRequest http_request(const char* method, const std::string& revision) {
    HttpRequest request{.method = method, .url = url_, .headers = headers_};
    request.headers["Accept"] = "application/json, text/event-stream";
    if (!revision.empty()) request.headers["MCP-Protocol-Version"] = revision;
    const std::lock_guard lock(mutex_);
    if (!session_.empty()) request.headers["Mcp-Session-Id"] = session_;
    session_revision_ = revision;
    return request;
  }

  HttpRequest post_of(const Outgoing& outgoing) {
    HttpRequest post = http_request("POST", outgoing.revision);
    post.body = to_text(outgoing.message);
    if (outgoing.revision != modern_revision) return post;
    post.headers["Mcp-Method"] = string_in(outgoing.message.at("method"));
    const Json& tool = member(outgoing.message.at("params"), "name");
    if (tool.is_string()) post.headers["Mcp-Name"] = encode_for_header(string_in(tool));
    post.headers.insert(outgoing.mirrored.begin(), outgoing.mirrored.end());
    return post;
  }

  Json await(const Outgoing& request, const Patience& patience) {
    Reading reading{request, patience};
    const HttpRequest post = post_of(request);
    const std::optional<HttpHead> head = receive(post, reading);
    if (head && !is_stream(*head)) return whole_response(post, *head, reading);

    // Older revisions let a client pick a stream up where it broke, which repeats no request.
    for (int fruitless = 0; reading.response.is_null() && fruitless < most_fruitless_reconnects;) {
      const std::string last_id = reading.events.last_id();
      if (request.revision == modern_revision || last_id.empty() || !is_header_value(last_id)) break;
      patience.pause(reading.events.retry());
      HttpRequest get = http_request("GET", request.revision);
      get.headers["Last-Event-ID"] = last_id;
      reading.events.restart();
      const std::optional<HttpHead> resumed = receive(get, reading);
      if (resumed && !is_stream(*resumed)) break;
      fruitless = reading.events.last_id() == last_id ? fruitless + 1 : 0;
    }
    if (reading.response.is_null()) throw Broken("the stream ended before the reply");
    return std::move(reading.response);
  }

  /// Returns nothing if a stream began and then broke.
  std::optional<HttpHead> receive(const HttpRequest& request, Reading& reading) {
    bool streaming = false;
    const auto read = [&](const HttpHead& head, std::string_view piece) {
      if (head.ok() && reading.request.message.at("method") == "initialize") begin_session(head.session);
      streaming = is_stream(head);
      if (streaming) {
        for (const std::string& data : reading.events.feed(piece)) take(data, reading);
      } else {
        reading.body += piece;
      }
      if (reading.body.size() + reading.events.pending() > largest_message_)
        throw too_large(largest_message_);
      return reading.response.is_null();
    };
    try {
      return exchange(request, reading.patience, read);
    } catch (const Broken&) {
      if (!streaming) throw;
      return std::nullopt;
    }
  }

  void begin_session(const std::string& session) {
    if (!is_header_value(session)) throw Error("the session's id is not printable");
    const std::lock_guard lock(mutex_);
    if (!session.empty()) session_ = session;
  }

  /// Keeps the response, and answers what the server asks on the way.
  void take(const std::string& text, Reading& reading) {
    Json value;
    try {
      value = parse_json(text);
    } catch (const TooDeep&) {
      throw;
    } catch (const Error& error) {
      throw Error(std::string("a reply is ") + error.what());
    }
    for (Json& message : messages_in(std::move(value))) {
      if (is_response(message) && member(message, "id") == reading.request.message.at("id")) {
        reading.response = std::move(message);
      } else if (const std::optional<JsonObject> response = response_to(message)) {
        if (reading.request.revision != modern_revision) {
          notify({*response, reading.request.revision}, reading.patience);
        }
      }
    }
  }

  Json whole_response(const HttpRequest& post, const HttpHead& head, Reading& reading) {
    if (head.ok()) {
      if (reading.body.empty()) throw Refused(head.status_text() + " with no reply", nullptr);
      take(reading.body, reading);
      if (reading.response.is_null()) throw Refused("a reply is not the response to the request", nullptr);
      return std::move(reading.response);
    }
    Json error = member(models::json_in(reading.body).value_or(Json()), "error");
    const Json& message = member(error, "message");
    const std::string cause = message.is_string() ? std::string(string_in(message)) : reading.body;
    const std::string line = head.status_text() + (cause.empty() ? "" : ": " + cause);
    // The specification says 404 for a session that is gone, and servers in wide use say 400.
    if ((head.status == 404 || head.status == 400) && post.headers.contains("Mcp-Session-Id")) {
      ended_ = true;
      if (head.status == 404 || text::lower(cause).find("session") != std::string::npos)
        throw SessionGone(line);
      throw Broken(line);
    }
    if (head.status == 429) throw Busy(line, head.retry_after);
    throw Refused(line, std::move(error));
  }

  const std::string url_;
  const Headers headers_;
  const std::size_t largest_message_;
  std::atomic<bool> ended_ = false;

  std::mutex mutex_;
  std::string session_;
  std::string session_revision_;
};

}  // namespace

std::unique_ptr<Transport> open_http(const McpServer& server, std::size_t largest_message) {
  return std::make_unique<HttpTransport>(server, largest_message);
}

}  // namespace coatcheck::clients
