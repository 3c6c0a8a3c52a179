#include "conversation/early.hpp"

namespace coatcheck {

std::optional<Channel::Number> Early::find(const std::string& key, std::size_t place) const {
  const auto found = opened_.find(key);
  if (found == opened_.end() || place >= found->second.size()) return std::nullopt;
  return found->second[place];
}

Channel::Number Early::add(const std::string& key, Channel::Number number) {
  return opened_[key].emplace_back(number);
}

std::optional<Receipt> Early::take(const std::string& key) {
  const auto found = opened_.find(key);
  if (found == opened_.end()) return std::nullopt;
  std::deque<Channel::Number>& numbers = found->second;
  std::optional<Receipt> reply;
  if (Receipt* came = channel_.reply_to(numbers.front())) reply = std::move(*came);
  channel_.close(numbers.front());
  numbers.pop_front();
  if (numbers.empty()) opened_.erase(found);
  return reply;
}

template <class Test>
void Early::drop_if(Test test) {
  for (auto entry = opened_.begin(); entry != opened_.end();) {
    std::erase_if(entry->second, [&](Channel::Number number) {
      const bool dropped = test(entry->first, channel_.reply_to(number));
      if (dropped) channel_.close(number);
      return dropped;
    });
    entry = entry->second.empty() ? opened_.erase(entry) : std::next(entry);
  }
}

void Early::drop_reads() {
  drop_if([](const std::string& key, const Receipt* /*reply*/) { return !is_question(key); });
}

void Early::keep_answers() {
  drop_if([](const std::string& key, const Receipt* reply) {
    return !is_question(key) || reply == nullptr || !std::holds_alternative<Json>(reply->reply);
  });
}

JsonArray Early::answers() const {
  JsonArray all;
  for (const auto& [key, numbers] : opened_) {
    for (const Channel::Number number : numbers) {
      const Receipt* came = channel_.reply_to(number);
      if (came != nullptr && std::holds_alternative<Json>(came->reply))
        all.push_back(JsonArray{came->key, std::get<Json>(came->reply)});
    }
  }
  return all;
}

void Early::restore(const JsonArray& answers) {
  drop_if([](const std::string& /*key*/, const Receipt* /*reply*/) { return true; });
  for (const Json& answer : answers) {
    const std::string key(answer.at(0).as_string());
    add(key, channel_.settled({"reply", key, answer.at(1)}));
  }
}

}  // namespace coatcheck
