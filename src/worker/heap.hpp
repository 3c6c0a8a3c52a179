#pragma once

#include <array>
#include <cstddef>
#include <unordered_set>
#include <vector>

namespace coatcheck::worker {

/// All the memory of one QuickJS runtime. Small blocks lie in one range that never moves, so copying
/// that range back makes a used runtime new again, some thirty times faster than starting one.
///
/// Allocation never fails: past the limit, it sends the limit as the last reply and exits.
class Heap {
  static constexpr std::size_t size_classes = 64;

  struct State {
    std::size_t used = 0;
    std::array<void*, size_classes> free{};  ///< Each free block starts with the address of the next.
  };

 public:
  explicit Heap(std::size_t limit);
  ~Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  [[nodiscard]] void* allocate(std::size_t bytes);
  [[nodiscard]] void* resize(void* block, std::size_t bytes);
  void release(void* block);
  [[nodiscard]] static std::size_t size_of(const void* block);

  /// All that the heap held at one time.
  struct Image {
    State state;
    std::vector<std::byte> range;
    std::vector<std::pair<void*, std::vector<std::byte>>> large;
  };
  /// Its large blocks keep their addresses until `forget`.
  [[nodiscard]] Image save();
  void restore(const Image& image);
  /// The heap must have been restored to another image since it last held this one.
  void forget(const Image& image);
  /// Returns the pages past those in use to the system.
  void trim();

  /// What counts against the limit: the range up to its last block, and the large blocks.
  [[nodiscard]] std::size_t footprint() const { return state_.used + large_bytes_; }

 private:
  void reserve(std::size_t bytes) const;
  void* resize_large(void* block, std::size_t bytes);

  std::size_t limit_;
  std::byte* range_;
  State state_;
  /// The large blocks that belong to no image, and those that do.
  std::unordered_set<void*> large_;
  std::unordered_set<void*> pinned_;
  std::size_t large_bytes_ = 0;
};

}  // namespace coatcheck::worker
