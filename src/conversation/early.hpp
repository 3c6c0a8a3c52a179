#pragma once

#include <deque>
#include <map>
#include <string>

#include "conversation/channel.hpp"

namespace coatcheck {

/// Whether `key` stands for a question to a model, and not for a read.
[[nodiscard]] inline bool is_question(std::string_view key) { return key.starts_with('?'); }

/// Reads and reader questions that were opened before the plan came to them, by their keys and in order.
class Early {
 public:
  explicit Early(Channel& channel) : channel_(channel) {}

  [[nodiscard]] std::optional<Channel::Number> find(const std::string& key, std::size_t place) const;
  Channel::Number add(const std::string& key, Channel::Number number);
  /// Removes the first with that key, if there is one, and gives its reply if it has come.
  std::optional<Receipt> take(const std::string& key);

  /// For when what they found may have changed.
  void drop_reads();
  /// Keeps only the questions that have been answered.
  void keep_answers();
  /// Those answers, for the journal, and back.
  [[nodiscard]] JsonArray answers() const;
  void restore(const JsonArray& answers);

 private:
  template <class Test>
  void drop_if(Test test);

  Channel& channel_;
  std::map<std::string, std::deque<Channel::Number>> opened_;
};

}  // namespace coatcheck
