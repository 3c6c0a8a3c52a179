#include "clients/event_stream.hpp"

#include <charconv>
#include <utility>

namespace coatcheck::clients {

std::vector<std::string> EventStream::feed(std::string_view piece) {
  std::vector<std::string> messages;
  while (!piece.empty()) {
    if (std::exchange(after_carriage_return_, false) && piece.front() == '\n') {
      piece.remove_prefix(1);
      continue;
    }
    const std::size_t end = piece.find_first_of("\r\n");
    line_ += piece.substr(0, end);
    if (end == std::string_view::npos) break;
    after_carriage_return_ = piece[end] == '\r';
    piece.remove_prefix(end + 1);

    if (!line_.empty()) {
      take_field(std::exchange(line_, {}));
      continue;
    }
    Event event = std::exchange(event_, {});
    if (!event.id.empty()) last_id_ = std::move(event.id);
    const bool is_message = event.type.empty() || event.type == "message";
    if (is_message && !event.data.empty()) messages.push_back(std::move(event.data));
  }
  return messages;
}

void EventStream::restart() {
  line_.clear();
  event_ = {};
}

void EventStream::take_field(std::string_view line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  const std::string_view name = line.substr(0, line.find(':'));
  std::string_view value = line.substr(std::min(name.size() + 1, line.size()));
  if (value.starts_with(' ')) value.remove_prefix(1);

  if (name == "event") event_.type = value;
  if (name == "id") event_.id = value;
  if (name == "data") event_.data.append(event_.data.empty() ? "" : "\n").append(value);
  unsigned milliseconds = 0;
  if (name == "retry" && std::from_chars(value.begin(), value.end(), milliseconds).ec == std::errc()) {
    retry_ = std::chrono::milliseconds(milliseconds);
  }
}

}  // namespace coatcheck::clients
