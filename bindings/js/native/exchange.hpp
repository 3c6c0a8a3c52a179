#pragma once

// The whole interface of a WebAssembly module: one text in, one text out (src/exchange.ts).

#include <string>
#include <string_view>

namespace coatcheck::js {

/// Each module defines this. If it throws, the caller gets the exception's text as an error.
[[nodiscard]] std::string serve(std::string_view request);

}  // namespace coatcheck::js
