#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/people.hpp"

namespace coatcheck {

/// What the rule knows of the user: their own addresses, and their words in this conversation.
class User {
 public:
  explicit User(const std::vector<std::string>& addresses);

  void add_words(std::string_view words);
  /// Whether `phrase` occurs in the user's words, in any letter case, and not as a part of a longer
  /// word, file name or address.
  [[nodiscard]] bool wrote(std::string_view phrase) const;
  /// Whether the user wrote the last segment of `path`, and before it no folder but those that `path` has
  /// there.
  [[nodiscard]] bool wrote_path(std::string_view path) const;
  /// `address` is in lower case.
  [[nodiscard]] bool owns(const std::string& address) const { return own_.names.contains(address); }

 private:
  /// Whether `accepts` one of the places where the user wrote `phrase`. It is given the words before it.
  template <class Accepts>
  bool find(std::string_view phrase, Accepts accepts) const;

  People own_;
  std::vector<std::string> words_;
};

}  // namespace coatcheck
