#include "worker/engine.hpp"

#include <ctime>
#include <stdexcept>

#include "worker/channel.hpp"

namespace coatcheck::worker {
namespace {

// QuickJS times its garbage collection by `malloc_size`.

void* allocate(JSMallocState* state, std::size_t bytes) {
  void* block = static_cast<Heap*>(state->opaque)->allocate(bytes);
  state->malloc_size += Heap::size_of(block);
  return block;
}

void release(JSMallocState* state, void* block) {
  if (block == nullptr) return;
  state->malloc_size -= Heap::size_of(block);
  static_cast<Heap*>(state->opaque)->release(block);
}

void* resize(JSMallocState* state, void* block, std::size_t bytes) {
  if (bytes == 0) {
    release(state, block);
    return nullptr;
  }
  if (block == nullptr) return allocate(state, bytes);
  state->malloc_size -= Heap::size_of(block);
  void* resized = static_cast<Heap*>(state->opaque)->resize(block, bytes);
  state->malloc_size += Heap::size_of(resized);
  return resized;
}

std::size_t usable_size(const void* block) { return block == nullptr ? 0 : Heap::size_of(block); }

constexpr JSMallocFunctions heap_functions{allocate, release, resize, usable_size};

JSContext* new_context(Heap& heap) {
  JSRuntime* runtime = JS_NewRuntime2(&heap_functions, &heap);
  // QuickJS's own check would throw an error that code can catch. The watchdog's cannot be.
  JS_SetMaxStackSize(runtime, 0);
#ifdef COATCHECK_SANITIZED
  // ThreadSanitizer holds a signal back until the next call into the C library.
  const auto deliver_signals = [](JSRuntime*, void*) {
    timespec time{};
    return ::clock_gettime(CLOCK_MONOTONIC, &time);
  };
  JS_SetInterruptHandler(runtime, deliver_signals, nullptr);
#endif
  return JS_NewContext(runtime);
}

}  // namespace

Engine::Engine(std::span<const std::uint8_t> bytecode, std::size_t memory_limit)
    : heap_(memory_limit), context_(new_context(heap_)) {
  // Only cycles need the collector, and most computations end before they have made this much.
  JS_SetGCThreshold(JS_GetRuntime(context_), memory_limit / 16);
  const JSValue script =
      checked(JS_ReadObject(context_, bytecode.data(), bytecode.size(), JS_READ_OBJ_BYTECODE));
  JS_FreeValue(context_, checked(JS_EvalFunction(context_, script)));
}

JSValue Engine::exported(const char* bundle, const char* name) {
  const JSValue exports = JS_GetPropertyStr(context_, JS_GetGlobalObject(context_), bundle);
  return checked(JS_GetPropertyStr(context_, exports, name));
}

JSValue Engine::call(JSValue function, JSValue argument) {
  const JSValue result = JS_Call(context_, function, JS_UNDEFINED, 1, &argument);
  JS_FreeValue(context_, argument);
  return checked(result);
}

JSValue Engine::checked(JSValue value) {
  if (JS_IsException(value)) throw std::runtime_error(take_text(context_, JS_GetException(context_)));
  return value;
}

JSValue new_string(JSContext* context, std::string_view text) {
  return JS_NewStringLen(context, text.data(), text.size());
}

std::string text_of(JSContext* context, JSValue value) {
  std::size_t size = 0;
  const char* bytes = JS_ToCStringLen(context, &size, value);
  if (bytes == nullptr) send_fault("a value has no text");
  std::string text(bytes, size);
  JS_FreeCString(context, bytes);
  return text;
}

std::string take_text(JSContext* context, JSValue value) {
  std::string text = text_of(context, value);
  JS_FreeValue(context, value);
  return text;
}

}  // namespace coatcheck::worker
