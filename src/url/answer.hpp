#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace coatcheck::url {

/// `answer` made safe to show as plain text or Markdown: invisible characters are escaped, no image or
/// HTML tag survives. Its URLs stay, so the answer must be trusted.
[[nodiscard]] std::string safe_text(std::string_view answer);

/// The same, and each URL for which `may_stay` is false is made inert.
[[nodiscard]] std::string safe_text(std::string_view answer,
                                    const std::function<bool(std::string_view url)>& may_stay);

}  // namespace coatcheck::url
