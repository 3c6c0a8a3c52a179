#pragma once

#include <vector>

#include "kernel/rule.hpp"
#include "url/provenance.hpp"

namespace coatcheck {

/// Where the URLs of one turn came from. It only adds reasons to cards, so the guarantee does not rest on it.
/// Results are searched only once a URL needs a class.
class Links {
 public:
  /// The app's instructions, the user's words in an earlier turn, or a link in an earlier answer.
  void add_copyable(std::string_view text) { seen_.vouch(text); }
  /// The user's words in this turn, which also give user-words URLs.
  void add_words(std::string_view words);
  /// A call and what came back, or an input. `result` is undefined where it is no source of copies.
  void add(Value arguments, Value result = {});

  [[nodiscard]] url::Class classify(std::string_view url);
  /// Adds `composed-url` for each argument that has one.
  void check(const Call& call, const OriginSet& context, std::vector<Finding>& findings);
  /// The copied URLs in `value`.
  [[nodiscard]] JsonArray copied_in(const Value& value);

 private:
  std::vector<std::pair<Value, Value>> unsearched_;
  url::Seen seen_;
  url::UserWords words_;
};

}  // namespace coatcheck
