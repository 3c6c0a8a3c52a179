#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "kernel/people.hpp"

namespace coatcheck {

class Origins;

/// One source of data: a result, an item of one, an error, an input, or the reader.
struct Origin {
  std::string name;     ///< For the user's eyes only: it may hold untrusted or hidden text.
  std::string pattern;  ///< The name's template, for the audit log.
  bool trusted = false;
  People readers;
  bool is_reader = false;                     ///< The reader model wrote this.
  std::unordered_set<std::string> addresses;  ///< Its whole trusted strings, as held and in lower case.
  std::string tool;                           ///< The one that made it, if any did.
  std::string id;                             ///< What the document calls itself, for cards alone.
  std::string title;                          ///< Likewise.
  std::uint64_t list = 0;                     ///< For an item, its list's `number`.
  std::uint64_t number = 0;                   ///< Unique in the conversation.
  std::uint64_t document = 0;                 ///< `number`, or for a trusted twin that of its original.
  Origins* maker = nullptr;

  /// Whether this is the origin of the plan's literals.
  [[nodiscard]] bool is_plan() const { return number == 1; }
};

using OriginPtr = std::shared_ptr<const Origin>;

/// An immutable set. Sets share structure (a Patricia tree over the origins' numbers), so a loop that
/// adds one origin at a time costs log n for each step.
class OriginSet {
 public:
  enum Trait : std::uint8_t {
    any = 1,
    untrusted = 2,
    restricted = 4,   ///< Not for anyone to read.
    reader_text = 8,  ///< Written by the reader from untrusted content.
    user_alone = 16,
  };

  OriginSet() = default;
  explicit OriginSet(OriginPtr origin);

  [[nodiscard]] OriginSet operator|(OriginSet other) const {
    other.add(*this);
    return other;
  }
  void add(const OriginSet& other) {
    if (other.root_ && other.root_ != root_) root_ = unite(other.root_, root_);
  }
  [[nodiscard]] bool has(Trait trait) const;
  /// Whether it could matter to any decision.
  [[nodiscard]] bool matters() const { return has(untrusted) || has(restricted); }
  [[nodiscard]] bool holds(const Origin& origin) const;
  /// Oldest first.
  [[nodiscard]] std::vector<OriginPtr> with(Trait trait, std::size_t most = SIZE_MAX) const;
  /// Sets with the same identity are equal.
  [[nodiscard]] const void* identity() const { return root_.get(); }

 private:
  friend class Origins;
  struct Branch;
  using Tree = std::shared_ptr<const Branch>;
  static Tree unite(const Tree& a, const Tree& b);
  static Tree merge(const Tree& a, const Tree& b);
  Tree root_;
};

struct Label {
  OriginSet content;   ///< Whose data is in the value.
  OriginSet choosers;  ///< Whose data decided which value it is.

  [[nodiscard]] Label operator|(const Label& other) const {
    return {content | other.content, choosers | other.choosers};
  }
  void add(const Label& other) {
    content.add(other.content);
    choosers.add(other.choosers);
  }
  [[nodiscard]] OriginSet origins() const { return content | choosers; }
  [[nodiscard]] bool trusted() const {
    return !content.has(OriginSet::untrusted) && !choosers.has(OriginSet::untrusted);
  }
};

/// Numbers the origins of one conversation. It must outlive every join of their sets.
class Origins {
 public:
  Origins();
  Origins(const Origins&) = delete;
  Origins& operator=(const Origins&) = delete;

  /// Its trust and readers must not change once it is in a set.
  [[nodiscard]] std::shared_ptr<Origin> make(Origin origin);
  /// A new origin that is untrusted and the user's alone.
  [[nodiscard]] OriginSet make_private(const std::string& name, const std::string& tool = "");
  /// The label of the plan's own literals.
  [[nodiscard]] const Label& plan() const { return plan_; }
  /// Frees what was kept only for speed.
  void forget_unions() { unions_.clear(); }

 private:
  friend class OriginSet;
  /// Of large sets, which a loop would otherwise walk again in every round.
  std::map<std::pair<OriginSet::Tree, OriginSet::Tree>, OriginSet::Tree> unions_;
  std::uint64_t made_ = 0;
  Label plan_;
};

}  // namespace coatcheck
