#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace coatcheck::worker {

/// `Host.url` of realm/host.ts. The JavaScript package compiles it to WebAssembly.
[[nodiscard]] std::optional<std::string> url_parts(std::string_view input,
                                                   std::optional<std::string_view> base,
                                                   std::optional<std::string_view> part,
                                                   std::string_view value);

}  // namespace coatcheck::worker
