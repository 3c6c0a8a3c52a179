#pragma once

// Where a URL came from: docs/urls.md.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace coatcheck::url {

enum class Class : std::uint8_t { copied, user_words, composed };

/// "copied", "user-words" or "composed".
[[nodiscard]] const char* name_of(Class);

/// The last two labels of the host, which is all of a URL that a log may hold. Empty if it does not parse.
[[nodiscard]] std::string host_tail(std::string_view url);

/// The normal form of an absolute `url`, or else `url` as it is written.
[[nodiscard]] std::string key_of(std::string_view url);

/// The URLs that may be copied. Whoever gave a URL first, a source or the model, settles it.
class Seen {
 public:
  struct Entry {
    bool copyable = false;  ///< Otherwise the model wrote it first.
    std::string form;       ///< As it was seen; empty if that is the key.
  };
  /// By `key_of`; only the model's may be relative.
  using Entries = std::unordered_map<std::string, Entry>;
  using Recall = std::function<std::optional<Entry>(const std::string& key)>;

  Seen() = default;
  /// `recall` gives the entries that were taken in before, and are kept elsewhere.
  explicit Seen(Recall recall) : recall_(std::move(recall)) {}

  /// Takes in the links of `text`. Relative ones count only with `page_url`.
  void add(std::string_view text, std::string_view page_url = {});
  /// Takes in the links of the user's own `message`, even those that the model wrote first.
  void vouch(std::string_view message);
  /// The model wrote `text`. Unless its URLs were seen already, no later echo makes them copied.
  void wrote(std::string_view text);
  /// If `url` is copied, the form in which it goes out.
  [[nodiscard]] std::optional<std::string> find(std::string_view url) const;

  /// Less those that are recalled.
  [[nodiscard]] const Entries& entries() const { return entries_; }

 private:
  [[nodiscard]] std::optional<Entry> entry_of(const std::string& key) const;
  /// Does nothing if `key` has an entry.
  void settle(std::string key, Entry entry);
  void mark_all(std::string_view text);
  void mark(std::span<const std::string_view> readings);

  Entries entries_;
  Recall recall_;
};

/// The words that a URL may be made of in one turn.
class UserWords {
 public:
  /// What the turn has spent on pieces under three characters.
  struct Budget {
    std::size_t spent = 0;
    std::set<std::string> paid_for;  ///< URLs.
  };

  /// No words: admits nothing.
  UserWords() = default;
  explicit UserWords(std::string_view message) { add(message); }

  void add(std::string_view message);
  /// Whether `url` is of class `user_words`. Spends from the budget if so, once for each URL.
  [[nodiscard]] bool admits(std::string_view url);

  /// Whether the user wrote one of `words`, which are in lower case and parted by single spaces.
  [[nodiscard]] bool has_any(std::string_view words) const;

  Budget budget;

 private:
  [[nodiscard]] bool has(std::string_view piece) const;
  [[nodiscard]] std::optional<std::size_t> cost(std::string_view url) const;

  std::unordered_set<std::string> pieces_;  ///< As written, and in lower case.
  std::string unspaced_;                    ///< The pieces in scripts without spaces.
};

}  // namespace coatcheck::url
