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
/// An `Item` has `as_key()`. A `Summary` has `add(name, item)` and `add(summary)`. A `Total` has `|`.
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

  /// The `|` of `of(item)` over all items, worked out when it is first asked for. `of` must always be the
  /// same.
  [[nodiscard]] const Total& total(Total (Item::*of)() const) const {
    if (total_) return *total_;
    Total all = height_ == 0 ? Total() : high_->total(of) | low_->total(of);
    for (const Item& each : items_) all = (each.*of)() | all;
    return total_.emplace(std::move(all));
  }

  /// Calls `visit(index, item)` in order, passing over each branch whose summary is not `wanted`.
  template <class Wanted, class Visit>
  void walk(const Wanted& wanted, const Visit& visit, std::size_t first = 0) const {
    if (!wanted(summary_)) return;
    for (std::size_t i = 0; i < items_.size(); ++i) visit(first + i, items_[i]);
    if (height_ == 0) return;
    low_->walk(wanted, visit, first);
    high_->walk(wanted, visit, first + low_->count_);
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

  [[nodiscard]] static Ptr join(const Ptr& low, const Ptr& high) {
    if (low->count_ == 0 || high->count_ == 0) return low->count_ == 0 ? high : low;
    if (low->height_ + high->height_ == 0 && low->count_ + high->count_ <= short_leaf)
      return std::make_shared<Rope>(both(low->items_, high->items_), both(low->names_, high->names_));
    // A leaf goes all the way down, to where it may merge with its neighbour.
    const auto sinks_into = [](const Ptr& small, const Ptr& large) {
      return large->height_ > (small->height_ == 0 ? 0 : small->height_ + 1);
    };
    if (sinks_into(high, low)) return balance(low->low_, join(low->high_, high));
    if (sinks_into(low, high)) return balance(join(low, high->low_), high->high_);
    return fork(low, high);
  }

  /// `from <= to <= rope->count()`.
  [[nodiscard]] static Ptr cut(const Ptr& rope, std::size_t from, std::size_t to) {
    if (to - from == rope->count_) return rope;
    if (rope->height_ == 0) {
      if (to - from <= short_leaf) return rope->in_short_leaves(from, to);
      if (!rope->divided_) rope->divided_ = rope->in_short_leaves(0, rope->count_);
      return cut(rope->divided_, from, to);
    }
    const std::size_t middle = rope->low_->count_;
    if (to <= middle) return cut(rope->low_, from, to);
    if (from >= middle) return cut(rope->high_, from - middle, to - middle);
    return join(cut(rope->low_, from, middle), cut(rope->high_, 0, to - middle));
  }

 private:
  using Entry = std::pair<RopeKey, std::size_t>;
  static constexpr std::size_t short_leaf = 16;

  static Ptr fork(const Ptr& low, const Ptr& high) { return std::make_shared<Rope>(low, high); }

  static Ptr balance(const Ptr& low, const Ptr& high) {
    if (low->height_ > high->height_ + 1) {
      const Ptr& inner = low->high_;
      if (low->low_->height_ >= inner->height_) return fork(low->low_, fork(inner, high));
      return fork(fork(low->low_, inner->low_), fork(inner->high_, high));
    }
    if (high->height_ <= low->height_ + 1) return fork(low, high);
    const Ptr& inner = high->low_;
    if (high->high_->height_ >= inner->height_) return fork(fork(low, inner), high->high_);
    return fork(fork(low, inner->low_), fork(inner->high_, high->high_));
  }

  template <class T>
  static std::vector<T> both(std::vector<T> first, const std::vector<T>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  }

  [[nodiscard]] Ptr in_short_leaves(std::size_t from, std::size_t to) const {
    if (to - from > short_leaf)
      return fork(in_short_leaves(from, (from + to) / 2), in_short_leaves((from + to) / 2, to));
    const auto stretch = [&](const auto& all) {
      return all.empty() ? all : std::vector(all.data() + from, all.data() + to);
    };
    return std::make_shared<Rope>(stretch(items_), stretch(names_));
  }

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
