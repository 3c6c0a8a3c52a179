#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "kernel/results.hpp"
#include "url/outgoing.hpp"
#include "url/provenance.hpp"

namespace coatcheck {

/// Where the URLs of one turn came from. Results are searched only once a URL needs a class.
class Links {
 public:
  /// A call and what came back, or an input.
  struct Source {
    Value arguments;
    std::vector<Document> documents;  ///< Empty where the result is no source of copies.
  };

  using Sources = std::vector<std::shared_ptr<const Source>>;

  /// What the link exception has covered in a turn: one URL for each document's name. Both are keyed
  /// digests, since they are saved.
  using Excuses = std::map<std::string, std::string>;

  explicit Links(std::string key) : key_(std::move(key)) {}

  /// The app's instructions, or the user's words in an earlier turn.
  void add_copyable(std::string_view text);
  /// The user's words in this turn, which also give user-words URLs.
  void add_words(std::string_view words);
  void add(Source source);
  /// Shares what `sources_of` gave in earlier turns. Call it before `add`.
  void inherit(const Sources& earlier);
  /// The added sources that have a part in `origins`: what a later turn needs to use this turn's answer.
  [[nodiscard]] Sources sources_of(const OriginSet& origins) const;

  [[nodiscard]] url::Class classify(std::string_view url);

  /// The form in which the user or one of `origins` has `url`, if any does. Nothing else is asked, since
  /// it would then decide a spelling that leaves without its label.
  [[nodiscard]] std::optional<std::string> as_seen(std::string_view url, const OriginSet& origins);

  /// The link exception: the `document` numbers among `origins` that do not hide the copied `url`.
  /// Each spends its one link, in `spent`.
  [[nodiscard]] std::set<std::uint64_t> excuse(std::string_view url, const OriginSet& origins,
                                               Excuses& spent);

 private:
  struct Held {
    const Document* document;
    url::Seen links;
  };

  /// The first `most` documents among `origins` that hold `url`. One may come twice.
  std::vector<const Held*> holders(std::string_view url, const OriginSet& origins, std::size_t most);
  void index();
  void catch_up();

  std::string key_;
  Sources sources_;
  std::size_t inherited_ = 0;
  std::size_t searched_ = 0;
  std::size_t indexed_ = 0;
  std::deque<Held> held_;
  std::unordered_map<std::string, std::map<std::uint64_t, const Held*>> holders_;  ///< By link and document.
  url::Seen seen_;
  url::Seen by_user_;
  url::UserWords words_;
};

/// One piece of text in a call's arguments: a string or a key, or under a locator any other scalar.
struct Text {
  std::string_view text;
  const Value& holder;  ///< The scalar, or for a key its object. Its `label()` is the text's.
  bool in_locator = false;
  Json* out = nullptr;  ///< Where a string is in the outgoing JSON, if that was given.

  /// Whether it must be a URL. A key or a boolean in a locator goes out too, but is none.
  [[nodiscard]] bool is_locator() const {
    return in_locator && (holder.json().is_string() || holder.json().is_number());
  }
};

/// Visits all the text in `value`, whose JSON form `out` is, or null.
void for_each_text(const Value& value, Json* out, bool in_locator,
                   const std::function<void(const Text&)>& visit);

}  // namespace coatcheck
