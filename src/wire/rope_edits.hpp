#pragma once

#include "base/rope.hpp"

namespace coatcheck {

/// Makes ropes out of others, and keeps them balanced.
template <class Rope>
class RopeEdits {
 public:
  using Ptr = typename Rope::Ptr;

  /// Calls `visit(index, item)` in order, passing over each branch whose summary is not `wanted`.
  template <class Wanted, class Visit>
  static void walk(const Rope& rope, const Wanted& wanted, const Visit& visit, std::size_t first = 0) {
    if (!wanted(rope.summary_)) return;
    for (std::size_t i = 0; i < rope.items_.size(); ++i) visit(first + i, rope.items_[i]);
    if (rope.height_ == 0) return;
    walk(*rope.low_, wanted, visit, first);
    walk(*rope.high_, wanted, visit, first + rope.low_->count_);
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
      if (to - from <= short_leaf) return in_short_leaves(*rope, from, to);
      if (!rope->divided_) rope->divided_ = in_short_leaves(*rope, 0, rope->count_);
      return cut(rope->divided_, from, to);
    }
    const std::size_t middle = rope->low_->count_;
    if (to <= middle) return cut(rope->low_, from, to);
    if (from >= middle) return cut(rope->high_, from - middle, to - middle);
    return join(cut(rope->low_, from, middle), cut(rope->high_, 0, to - middle));
  }

 private:
  static constexpr std::size_t short_leaf = Rope::short_leaf;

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

  static Ptr in_short_leaves(const Rope& leaf, std::size_t from, std::size_t to) {
    if (to - from > short_leaf)
      return fork(in_short_leaves(leaf, from, (from + to) / 2), in_short_leaves(leaf, (from + to) / 2, to));
    const auto stretch = [&](const auto& all) {
      return all.empty() ? all : std::vector(all.data() + from, all.data() + to);
    };
    return std::make_shared<Rope>(stretch(leaf.items_), stretch(leaf.names_));
  }
};

}  // namespace coatcheck
