#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace coatcheck::cli {

/// The parts of `text` between its line feeds, so one more than it has of those.
[[nodiscard]] std::vector<std::string_view> lines_of(std::string_view text);

/// Every line of both texts, behind "- " if only `before` has it, "+ " if only `after` has, and else "  ".
[[nodiscard]] std::vector<std::string> diff(std::string_view before, std::string_view after);

}  // namespace coatcheck::cli
