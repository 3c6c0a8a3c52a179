#include "exchange.hpp"

#include <emscripten/em_macros.h>

#include <cstddef>
#include <exception>
#include <new>
#include <string>
#include <utility>

namespace {

/// The request, and then the reply in its place.
std::string& buffer() {
  static std::string text;
  return text;
}

}  // namespace

extern "C" {

/// Makes room for a request of `size` bytes. Returns false if there is no memory for it.
EMSCRIPTEN_KEEPALIVE bool exchange_resize(std::size_t size) {
  try {
    buffer() = std::string(size, '\0');
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

EMSCRIPTEN_KEEPALIVE char* exchange_data() { return buffer().data(); }

EMSCRIPTEN_KEEPALIVE std::size_t exchange_size() { return buffer().size(); }

/// Returns false if the buffer now holds an error's text.
EMSCRIPTEN_KEEPALIVE bool exchange_serve() {
  try {
    buffer() = coatcheck::js::serve(buffer());
    return true;
  } catch (const std::bad_alloc&) {
    buffer() = "out of memory";
  } catch (const std::exception& error) {
    buffer() = error.what();
  }
  return false;
}
}
