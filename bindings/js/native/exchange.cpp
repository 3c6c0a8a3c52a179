#include "exchange.hpp"

#include <cstddef>
#include <exception>
#include <new>
#include <string>

namespace {

std::string& reply() {
  static std::string text;
  return text;
}

}  // namespace

// Emscripten exports the functions that are marked as used.
extern "C" {

/// Room for a request, or null if there is no memory for it.
[[gnu::used]] void* exchange_reserve(std::size_t capacity) { return operator new(capacity, std::nothrow); }

/// Frees `room`, whose first `size` bytes are the request. Returns false if the reply is an error's text.
[[gnu::used]] bool exchange_serve(void* room, std::size_t size) {
  bool served = false;
  try {
    reply() = coatcheck::js::serve({static_cast<const char*>(room), size});
    served = true;
  } catch (const std::bad_alloc&) {
    reply() = "out of memory";
  } catch (const std::exception& error) {
    reply() = error.what();
  }
  operator delete(room);
  return served;
}

[[gnu::used]] const char* exchange_reply() { return reply().data(); }

[[gnu::used]] std::size_t exchange_reply_size() { return reply().size(); }
}
