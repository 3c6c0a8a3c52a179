#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace coatcheck::clients {

/// Reads server-sent events (text/event-stream) as they arrive.
class EventStream {
 public:
  /// Returns the data of each message event that `piece` completes.
  [[nodiscard]] std::vector<std::string> feed(std::string_view piece);
  /// Drops an unfinished event, to read on from a new connection.
  void restart();

  /// The bytes held for an unfinished event.
  [[nodiscard]] std::size_t pending() const { return line_.size() + event_.data.size(); }
  /// The id of the last finished event that had one.
  [[nodiscard]] const std::string& last_id() const { return last_id_; }
  /// How long the server wants a client to wait before it connects again.
  [[nodiscard]] std::chrono::milliseconds retry() const { return retry_; }

 private:
  struct Event {
    std::string type;
    std::string data;
    std::string id;
  };

  void take_field(std::string_view line);

  std::string line_;
  bool after_carriage_return_ = false;
  Event event_;
  std::string last_id_;
  std::chrono::milliseconds retry_{500};
};

}  // namespace coatcheck::clients
