// MCP over a program's standard input and output: one message on each line.

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <set>
#include <thread>

#include "clients/mcp_transport.hpp"
#include "clients/server_process.hpp"

namespace coatcheck::clients {
namespace {

using namespace std::chrono_literals;

constexpr int parse_error = -32700;
constexpr std::size_t log_bytes = 8192;
/// A server that asks and asks without reading gets no more answers than this.
constexpr std::size_t most_unsent_responses = 1000;

bool is_passing(int fault) { return fault == EINTR || fault == EAGAIN; }

/// A thread does all reading and writing, so that a full pipe never blocks a caller or the server.
class StdioTransport final : public Transport {
 public:
  StdioTransport(const McpServer& server, std::size_t largest_message)
      : largest_message_(largest_message), process_(server), wakeup_(::eventfd(0, EFD_CLOEXEC)) {
    if (!wakeup_) throw_file_error("open", "an event descriptor");
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  }

  Json request(const Outgoing& request, const Patience& patience) override {
    patience.check();
    const std::int64_t id = request.message.at("id").as_int64();
    std::string line = to_text(request.message) + "\n";
    std::unique_lock lock(mutex_);
    if (end_) std::rethrow_exception(end_);
    const Outcome& awaited = awaited_[id];
    outbox_.push_back({std::move(line), id});
    ::eventfd_write(wakeup_.get(), 1);
    changed_.wait_until(lock, patience.stop, patience.deadline, [&] { return awaited.is_known(); });

    Outcome outcome = std::move(awaited_.extract(id).mapped());
    suspects_.erase(id);
    assign_faults();
    if (!outcome.response.is_null()) return std::move(outcome.response);
    withdraw(request.message);
    if (outcome.failure) std::rethrow_exception(outcome.failure);
    if (patience.stop.stop_requested()) throw Stopped();
    throw TimedOut();
  }

  void notify(const Outgoing& notification, const Patience& /*patience*/) override {
    const std::lock_guard lock(mutex_);
    send(notification.message);
  }

  bool ended() const override {
    const std::lock_guard lock(mutex_);
    return end_ != nullptr;
  }

  std::string log() const override {
    const std::lock_guard lock(mutex_);
    return log_;
  }

 private:
  struct Outcome {
    Json response;
    std::exception_ptr failure;
    [[nodiscard]] bool is_known() const { return !response.is_null() || failure; }
  };
  struct Line {
    std::string text;
    std::optional<std::int64_t> request;
    std::size_t sent = 0;
  };

  // These need the lock.

  void send(const JsonObject& message) {
    outbox_.push_back({to_text(message) + "\n"});
    ::eventfd_write(wakeup_.get(), 1);
  }

  /// A request that has not begun to leave never does: nobody waits for its effect any more.
  void withdraw(const JsonObject& request) {
    const auto is_unsent = [&](const Line& line) {
      return line.sent == 0 && line.request == request.at("id").as_int64();
    };
    if (std::erase_if(outbox_, is_unsent) > 0) return;
    if (const auto cancellation = cancellation_of(request)) send(*cancellation);
  }

  /// A reply that can't be read names no request. It belongs to one of those that are open now, and
  /// which one shows once the others have their replies.
  void fail_one(const std::exception_ptr& failure) {
    for (const auto& [id, outcome] : awaited_) {
      if (!outcome.is_known()) suspects_.insert(id);
    }
    faults_.push_back(failure);
    assign_faults();
  }

  void assign_faults() {
    if (faults_.empty() || suspects_.size() > faults_.size()) return;
    for (std::size_t next = 0; const std::int64_t id : suspects_) awaited_.at(id).failure = faults_[next++];
    suspects_.clear();
    faults_.clear();
    changed_.notify_all();
  }

  // The rest runs on the transport's thread.

  void serve(const std::stop_token& stop) {
    const std::stop_callback wake(stop, [this] { ::eventfd_write(wakeup_.get(), 1); });
    std::exception_ptr end;
    try {
      while (!stop.stop_requested()) step();
      write_some();  // Such as a last cancellation.
      return;
    } catch (...) {
      end = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    end_ = end;
    for (auto& [id, outcome] : awaited_) outcome.failure = end;
    changed_.notify_all();
  }

  void step() {
    const bool has_more = write_some();
    std::array<pollfd, 4> events{{{wakeup_.get(), POLLIN},
                                  {process_.output(), POLLIN},
                                  {log_is_open_ ? process_.log() : -1, POLLIN},
                                  {has_more ? process_.input() : -1, POLLOUT}}};
    ::poll(events.data(), events.size(), 1000);
    eventfd_t count = 0;
    if (events[0].revents != 0) ::eventfd_read(wakeup_.get(), &count);
    if (events[2].revents != 0) read_log();
    // A child of the program may hold its output open after it has ended.
    const bool has_exited = events[1].revents == 0 && process_.ending(0ms);
    const std::optional<std::string_view> piece = read_some(process_.output());
    if (piece && !piece->empty()) return split(*piece);
    if (piece && !has_exited) return;

    take_line();
    const std::string ending = process_.ending(500ms).value_or("closed its output");
    for (int reads = 0; reads < 16; ++reads) read_log();
    throw Broken("the program " + ending);
  }

  /// Returns whether more is waiting.
  bool write_some() {
    const std::lock_guard lock(mutex_);
    while (!outbox_.empty()) {
      Line& line = outbox_.front();
      const ssize_t count = ::send(process_.input(), line.text.data() + line.sent,
                                   line.text.size() - line.sent, MSG_NOSIGNAL | MSG_DONTWAIT);
      if (count < 0 && is_passing(errno)) return true;
      if (count > 0) line.sent += static_cast<std::size_t>(count);
      if (count < 0 || line.sent == line.text.size()) outbox_.pop_front();
    }
    return false;
  }

  /// What has arrived, or nothing at the stream's end.
  std::optional<std::string_view> read_some(int stream) {
    const ssize_t count = ::recv(stream, buffer_.data(), buffer_.size(), MSG_DONTWAIT);
    if (count > 0) return std::string_view(buffer_.data(), static_cast<std::size_t>(count));
    if (count < 0 && is_passing(errno)) return "";
    return std::nullopt;
  }

  void read_log() {
    const std::optional<std::string_view> piece = read_some(process_.log());
    log_is_open_ = piece.has_value();
    if (piece) add_to_log(*piece);
  }

  void add_to_log(std::string_view text) {
    const std::lock_guard lock(mutex_);
    log_ += text.substr(text.size() - std::min(text.size(), log_bytes));
    if (log_.size() > log_bytes) log_.erase(0, log_.size() - log_bytes);
  }

  void split(std::string_view piece) {
    while (!piece.empty()) {
      const std::size_t end = piece.find('\n');
      if (!skipping_line_) line_ += piece.substr(0, end);
      if (line_.size() > largest_message_) {
        std::string().swap(line_);
        skipping_line_ = true;
        const std::lock_guard lock(mutex_);
        fail_one(std::make_exception_ptr(too_large(largest_message_)));
      }
      if (end == std::string_view::npos) return;
      take_line();
      piece.remove_prefix(end + 1);
    }
  }

  void take_line() {
    std::string line = std::exchange(line_, {});
    skipping_line_ = false;
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    if (line.empty()) return;
    std::vector<Json> messages;
    std::exception_ptr fault;
    try {
      messages = messages_in(parse_json(line));
    } catch (const TooDeep&) {
      fault = std::current_exception();
    } catch (const Error& error) {
      fault = std::make_exception_ptr(Error(std::string("a reply is ") + error.what()));
    }
    if (messages.empty()) add_to_log(line + "\n");

    const auto holds = [&](const char* key) { return line.find(key) != std::string::npos; };
    const std::lock_guard lock(mutex_);
    if (fault && line.starts_with('{') && holds(R"("jsonrpc")") &&
        (holds(R"("result")") || holds(R"("error")"))) {
      fail_one(fault);  // It is no log line, so the reply that it was meant to be will not come.
    }
    for (Json& message : messages) deliver(std::move(message));
  }

  /// Needs the lock.
  void deliver(Json message) {
    if (!is_response(message)) {
      const std::optional<JsonObject> response = response_to(message);
      if (response && outbox_.size() < most_unsent_responses) send(*response);
      return;
    }
    // A server that can't parse a request can't say which one it was.
    const Json& error = member(message, "error");
    if (member(message, "id").is_null() && member(error, "code") == parse_error) {
      return fail_one(std::make_exception_ptr(Refused("the server could not read a request", error)));
    }
    const std::int64_t* id = member(message, "id").if_int64();
    const auto awaited = id != nullptr ? awaited_.find(*id) : awaited_.end();
    if (awaited == awaited_.end() || awaited->second.is_known()) return;
    suspects_.erase(*id);
    awaited->second.response = std::move(message);
    assign_faults();
    changed_.notify_all();
  }

  const std::size_t largest_message_;
  ServerProcess process_;
  Descriptor wakeup_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Line> outbox_;
  std::map<std::int64_t, Outcome> awaited_;
  std::vector<std::exception_ptr> faults_;  ///< Of replies whose requests are among `suspects_`.
  std::set<std::int64_t> suspects_;
  std::exception_ptr end_;
  std::string log_;

  std::array<char, 65536> buffer_{};
  std::string line_;
  bool skipping_line_ = false;
  bool log_is_open_ = true;
  std::jthread thread_;  ///< Last, so that it is joined first.
};

}  // namespace

std::unique_ptr<Transport> open_stdio(const McpServer& server, std::size_t largest_message) {
  return std::make_unique<StdioTransport>(server, largest_message);
}

}  // namespace coatcheck::clients
