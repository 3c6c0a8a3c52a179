#include "clients/peer.hpp"

#include <condition_variable>
#include <mutex>

#include "url/text.hpp"

namespace coatcheck::clients {

void Patience::check() const {
  if (stop.stop_requested()) throw Stopped();
  if (Clock::now() >= deadline) throw TimedOut();
}

void Patience::pause(std::chrono::milliseconds time) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, at_most(time).deadline, [] { return false; });
  check();
}

const Json& member(const Json& value, std::string_view key) {
  static const Json absent;
  const Json* found = value.is_object() ? value.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : absent;
}

std::string_view string_in(const Json& value) {
  return value.is_string() ? std::string_view(value.get_string()) : std::string_view();
}

const JsonArray& list_in(const Json& value) {
  static const JsonArray empty;
  return value.is_array() ? value.get_array() : empty;
}

std::string without_secrets(std::string_view text, const std::vector<std::string>& secrets) {
  // Local servers are given placeholders such as "x" for a key. Hiding those would garble every word.
  constexpr std::size_t shortest_secret = 4;
  std::string result(text);
  for (const std::string& secret : secrets) {
    if (secret.size() < shortest_secret) continue;
    std::string hidden;
    std::size_t from = 0;
    for (std::size_t at = 0; (at = result.find(secret, from)) != std::string::npos;) {
      hidden.append(result, from, at - from).append("[hidden]");
      from = at + secret.size();
    }
    result = hidden.append(result, from);
  }
  return result;
}

std::string excerpt(std::string_view text, const std::vector<std::string>& secrets) {
  constexpr std::size_t longest = 600;
  std::string whole = without_secrets(text, secrets);
  whole.erase(whole.find_last_not_of(" \t\r\n") + 1);
  std::size_t end = 0;
  while (end < std::min(whole.size(), longest)) static_cast<void>(text::next(whole, end));
  return text::escape_line(whole.substr(0, end)) + (end < whole.size() ? "…" : "");
}

std::string in_seconds(std::chrono::milliseconds time) {
  const auto tenths = (time.count() + 99) / 100;
  return std::to_string(tenths / 10) + (tenths % 10 == 0 ? "" : "." + std::to_string(tenths % 10)) + " s";
}

}  // namespace coatcheck::clients
