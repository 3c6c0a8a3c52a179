#include "kernel/label.hpp"

#include <bit>

namespace coatcheck {

struct OriginSet::Branch {
  std::uint64_t number;  ///< Of some origin below. All of them agree with it above `bit`.
  std::uint64_t bit;     ///< The bit that parts `low` from `high`; 0 in a leaf.
  unsigned traits;       ///< Those of any origin below.
  Tree low;
  Tree high;
  OriginPtr origin;  ///< Only in a leaf.
  Origins* maker;
};

OriginSet::OriginSet(OriginPtr origin) {
  unsigned traits = any;
  if (!origin->trusted) traits |= untrusted;
  if (!origin->trusted && origin->is_reader) traits |= reader_text;
  if (!origin->readers.anyone) traits |= restricted;
  if (!origin->readers.anyone && origin->readers.names.empty()) traits |= user_alone;
  Branch leaf{.number = origin->number, .bit = 0, .traits = traits, .maker = origin->maker};
  leaf.origin = std::move(origin);
  root_ = std::make_shared<Branch>(std::move(leaf));
}

// Gives `b` itself whenever it holds all of `a`, so that a join which adds nothing takes no memory.
OriginSet::Tree OriginSet::unite(const Tree& a, const Tree& b) {
  if (!a || a == b) return b;
  if (!b) return a;
  constexpr std::uint64_t large = 32;
  constexpr std::size_t most_kept = 100'000;
  if (a->bit != b->bit || a->bit < large) return merge(a, b);
  auto& unions = a->maker->unions_;
  if (const auto known = unions.find({a, b}); known != unions.end()) return known->second;
  Tree both = merge(a, b);
  if (unions.size() >= most_kept) unions.clear();
  return unions[{a, b}] = std::move(both);
}

OriginSet::Tree OriginSet::merge(const Tree& a, const Tree& b) {
  const auto fork = [&](std::uint64_t bit, const Tree& low, const Tree& high) -> Tree {
    if (low == b->low && high == b->high) return b;
    if (low == a->low && high == a->high) return a;
    return std::make_shared<Branch>(
        Branch{low->number, bit, low->traits | high->traits, low, high, nullptr, a->maker});
  };
  const std::uint64_t differs = std::bit_floor(a->number ^ b->number);
  if (differs > a->bit && differs > b->bit) {
    return (a->number & differs) != 0 ? fork(differs, b, a) : fork(differs, a, b);
  }
  if (a->bit > b->bit) {
    if ((b->number & a->bit) != 0) return fork(a->bit, a->low, unite(a->high, b));
    return fork(a->bit, unite(a->low, b), a->high);
  }
  if (b->bit > a->bit) {
    if ((a->number & b->bit) != 0) return fork(b->bit, b->low, unite(a, b->high));
    return fork(b->bit, unite(a, b->low), b->high);
  }
  return a->bit == 0 ? b : fork(a->bit, unite(a->low, b->low), unite(a->high, b->high));
}

bool OriginSet::has(Trait trait) const { return root_ && (root_->traits & trait) != 0; }

bool OriginSet::holds(const Origin& origin) const {
  const Branch* at = root_.get();
  while (at != nullptr && at->bit != 0) at = ((origin.number & at->bit) != 0 ? at->high : at->low).get();
  return at != nullptr && at->number == origin.number;
}

std::vector<OriginPtr> OriginSet::with(Trait trait, std::size_t most) const {
  std::vector<OriginPtr> found;
  const auto visit = [&](const auto& self, const Tree& tree) -> void {
    if (!tree || (tree->traits & trait) == 0 || found.size() == most) return;
    if (tree->origin) found.push_back(tree->origin);
    self(self, tree->low);
    self(self, tree->high);
  };
  visit(visit, root_);
  return found;
}

Origins::Origins() {
  const char* name = "written-by-assistant";
  plan_.content =
      OriginSet(make({.name = name, .pattern = name, .trusted = true, .readers = {.anyone = true}}));
}

std::shared_ptr<Origin> Origins::make(Origin origin) {
  origin.number = ++made_;
  origin.maker = this;
  if (origin.document == 0) origin.document = origin.number;
  return std::make_shared<Origin>(std::move(origin));
}

OriginSet Origins::make_private(const std::string& name, const std::string& tool) {
  return OriginSet(make({.name = name, .pattern = name, .readers = People(), .tool = tool}));
}

}  // namespace coatcheck
