#pragma once

#include <quickjs/quickjs.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "worker/heap.hpp"

namespace coatcheck::worker {

/// A QuickJS runtime with one context, on a heap of its own. Values go with the heap, so only those
/// made for each message need freeing. A JavaScript exception is thrown as `std::runtime_error`.
class Engine {
 public:
  /// Runs `bytecode`, a script.
  Engine(std::span<const std::uint8_t> bytecode, std::size_t memory_limit);

  [[nodiscard]] JSContext* context() const { return context_; }
  [[nodiscard]] Heap& heap() { return heap_; }

  /// Records the state to which `reset` returns. Values made before now stay valid for good.
  void save() { saved_ = heap_.save(); }
  /// Leaves nothing of what has run since `save`.
  void reset() { heap_.restore(saved_); }

  /// The function that the script's global `bundle` exports as `name`.
  [[nodiscard]] JSValue exported(const char* bundle, const char* name);
  /// Frees `argument`.
  [[nodiscard]] JSValue call(JSValue function, JSValue argument);
  [[nodiscard]] JSValue checked(JSValue value);

 private:
  Heap heap_;
  Heap::Image saved_;
  JSContext* context_;
};

[[nodiscard]] JSValue new_string(JSContext* context, std::string_view text);

/// The value as a string, in UTF-8.
[[nodiscard]] std::string text_of(JSContext* context, JSValue value);

/// The same, and frees the value.
[[nodiscard]] std::string take_text(JSContext* context, JSValue value);

}  // namespace coatcheck::worker
