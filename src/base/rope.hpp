#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace coatcheck {

/// What a rope can find an item by. The first kind finds nothing.
using RopeKey = std::variant<std::monostate, std::string_view, double>;

/// An immutable row of items, all with names or all without. It is an AVL tree with the items in its leaves,
/// so a row that is cut from others or joined of them takes logarithmic time and memory. It is for one thread
/// at a time.
///
/// An `Item` has `as_key()` and `add_to(total)`. A `Summary` has `add(name, item)` and `add(summary)`. A
/// `Total` has `|`.
template <class Item, class Summary, class Total>
class Rope {
 public:
  using Ptr = std::shared_ptr<const Rope>;

  /// A leaf, however long.
  explicit Rope(std::vector<Item> items, std::vector<std::string> names = {})
      : items_(std::move(items)), names_(std::move(names)), count_(items_.size()) {
    for (std::size_t i = 0; i < count_; ++i)
      summary_.add(names_.empty() ? std::string_view() : names_[i], items_[i]);
  }
  Rope(Ptr low, Ptr high)
      : low_(std::move(low)),
        high_(std::move(high)),
        height_(std::max(low_->height_, high_->height_) + 1),
        count_(low_->count_ + high_->count_),
        summary_(low_->summary_) {
    summary_.add(high_->summary_);
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] const Summary& summary() const { return summary_; }
  [[nodiscard]] const Item& item(std::size_t index) const {
    const Rope& holder = leaf(index);
    return holder.items_[index];
  }
  [[nodiscard]] const std::string& name(std::size_t index) const {
    const Rope& holder = leaf(index);
    return holder.names_[index];
  }

  /// Over all items, worked out when it is first asked for.
  [[nodiscard]] const Total& total() const {
    if (total_) return *total_;
    Total all = height_ == 0 ? Total() : high_->total() | low_->total();
    for (const Item& each : items_) each.add_to(all);
    return total_.emplace(std::move(all));
  }

  /// The first index, among the multiples of `stride`, with that name or else with an item that has that key.
  [[nodiscard]] std::optional<std::size_t> find(const RopeKey& key, std::size_t stride,
                                                std::size_t first = 0) const {
    // Most branches are soon replaced, so one is sorted only when searching it has cost about as much.
    if (sorted_.empty() && count_ > short_leaf && (height_ == 0 || ++searches_ > count_ / 4)) {
      for (std::size_t i = 0; i < count_; ++i) sorted_.emplace_back(key_at(i), i);
      std::ranges::sort(sorted_);
    }
    if (!sorted_.empty()) {
      for (const Entry& entry : std::ranges::equal_range(sorted_, key, {}, &Entry::first)) {
        if ((first + entry.second) % stride == 0) return first + entry.second;
      }
      return std::nullopt;
    }
    for (std::size_t i = 0; i < items_.size(); ++i) {
      if (key_at(i) == key && (first + i) % stride == 0) return first + i;
    }
    if (height_ == 0) return std::nullopt;
    const std::optional<std::size_t> found = low_->find(key, stride, first);
    return found ? found : high_->find(key, stride, first + low_->count_);
  }

 private:
  template <class>
  friend class RopeEdits;

  using Entry = std::pair<RopeKey, std::size_t>;
  static constexpr std::size_t short_leaf = 16;

  /// The leaf that has the item at `index`, which becomes the index in that leaf.
  const Rope& leaf(std::size_t& index) const {
    if (height_ == 0) return *this;
    return index < low_->count_ ? low_->leaf(index) : high_->leaf(index -= low_->count_);
  }

  [[nodiscard]] RopeKey key_at(std::size_t index) const {
    const Rope& holder = leaf(index);
    return holder.names_.empty() ? holder.items_[index].as_key() : RopeKey(holder.names_[index]);
  }

  std::vector<Item> items_;
  std::vector<std::string> names_;
  Ptr low_;
  Ptr high_;
  std::size_t height_ = 0;
  std::size_t count_;
  Summary summary_;
  // Kept only for speed.
  mutable std::optional<Total> total_;
  mutable std::size_t searches_ = 0;
  mutable std::vector<Entry> sorted_;
  mutable Ptr divided_;
};

}  // namespace coatcheck
