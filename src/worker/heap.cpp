#include "worker/heap.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstdlib>
#include <cstring>

#include "worker/channel.hpp"

namespace coatcheck::worker {
namespace {

/// Each block follows a word that holds its size.
constexpr std::size_t header = sizeof(std::size_t);
/// Larger blocks come from `malloc`, which can grow them in place and give them back.
constexpr std::size_t largest_small = std::size_t{64} << 10;

struct SizeClass {
  std::size_t index;
  std::size_t bytes;
};

/// Steps of 8 bytes up to 256, then four steps for each doubling.
constexpr SizeClass size_class(std::size_t bytes) {
  const std::size_t last = bytes == 0 ? 0 : bytes - 1;
  if (last < 256) return {last / 8, (last | 7) + 1};
  const std::size_t shift = std::bit_width(last) - 3;
  const std::size_t steps = last >> shift;
  return {32 + (shift - 6) * 4 + (steps - 4), (steps + 1) << shift};
}

void* start_of(void* block) { return static_cast<std::byte*>(block) - header; }

void* make_block(void* start, std::size_t bytes) {
  *static_cast<std::size_t*>(start) = bytes;
  return static_cast<std::byte*>(start) + header;
}

}  // namespace

Heap::Heap(std::size_t limit) : limit_(limit) {
  static_assert(size_class(largest_small).index == size_classes - 1);
  void* range =
      ::mmap(nullptr, limit, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (range == MAP_FAILED) send_last_reply(memory_limit);
  ::madvise(range, limit, MADV_NOHUGEPAGE);  // One huge page is more than an idle worker holds.
  range_ = static_cast<std::byte*>(range);
}

Heap::~Heap() {
  for (void* start : large_) std::free(start);
  for (void* start : pinned_) std::free(start);
  ::munmap(range_, limit_);
}

std::size_t Heap::size_of(const void* block) { return static_cast<const std::size_t*>(block)[-1]; }

void Heap::reserve(std::size_t bytes) const {
  if (bytes > limit_ - footprint()) send_last_reply(memory_limit);
}

void* Heap::allocate(std::size_t bytes) {
  if (bytes > largest_small) return resize_large(nullptr, bytes);
  const SizeClass size = size_class(bytes);
  if (void* block = state_.free[size.index]) {
    state_.free[size.index] = *static_cast<void**>(block);
    return block;
  }
  reserve(header + size.bytes);
  std::byte* start = range_ + state_.used;
  state_.used += header + size.bytes;
  return make_block(start, size.bytes);
}

void* Heap::resize_large(void* block, std::size_t bytes) {
  void* start = nullptr;
  if (block != nullptr) {
    start = start_of(block);
    large_bytes_ -= size_of(block);
    large_.erase(start);
  }
  reserve(bytes);
  void* grown = std::realloc(start, header + bytes);
  if (grown == nullptr) send_last_reply(memory_limit);
  large_bytes_ += bytes;
  large_.insert(grown);
  return make_block(grown, bytes);
}

void* Heap::resize(void* block, std::size_t bytes) {
  const std::size_t held = size_of(block);
  if (held > largest_small && bytes > largest_small && !pinned_.contains(start_of(block)))
    return resize_large(block, bytes);
  if (bytes <= held && bytes > held / 2) return block;
  void* moved = allocate(bytes);
  std::memcpy(moved, block, held < bytes ? held : bytes);
  release(block);
  return moved;
}

void Heap::release(void* block) {
  const std::size_t held = size_of(block);
  if (held > largest_small) {
    large_bytes_ -= held;
    if (large_.erase(start_of(block)) > 0) std::free(start_of(block));
    return;
  }
  void*& first = state_.free[size_class(held).index];
  *static_cast<void**>(block) = first;
  first = block;
}

Heap::Image Heap::save() {
  Image image{state_, {range_, range_ + state_.used}, {}};
  for (void* start : large_) {
    const auto* bytes = static_cast<std::byte*>(start);
    image.large.emplace_back(start, std::vector(bytes, bytes + header + size_of(bytes + header)));
  }
  pinned_.merge(large_);
  return image;
}

void Heap::restore(const Image& image) {
  for (void* start : large_) std::free(start);
  large_.clear();
  large_bytes_ = 0;
  state_ = image.state;
  std::memcpy(range_, image.range.data(), image.range.size());
  for (const auto& [start, bytes] : image.large) {
    std::memcpy(start, bytes.data(), bytes.size());
    large_bytes_ += bytes.size() - header;
  }
}

void Heap::forget(const Image& image) {
  for (const auto& [start, bytes] : image.large) {
    pinned_.erase(start);
    std::free(start);
  }
}

void Heap::trim() {
  const auto page = static_cast<std::size_t>(::getpagesize());
  const std::size_t kept = (state_.used + page - 1) / page * page;
  if (kept < limit_) ::madvise(range_ + kept, limit_ - kept, MADV_DONTNEED);
}

}  // namespace coatcheck::worker
