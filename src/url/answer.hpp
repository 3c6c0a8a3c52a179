#pragma once

// Text that loads nothing when it is shown. docs/answers.md has the rules. Time is linear in the text.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace coatcheck::url {

/// How an answer shows the links that stay.
enum class Links : std::uint8_t {
  live,
  in_code,  ///< Exact but not previewed, for when a secret may have picked them.
};

using MayStay = std::function<bool(std::string_view url)>;

/// `answer` made safe to show as plain text or Markdown: invisible characters are escaped, and no image, tag
/// or drawing survives outside code. Its URLs stay, so the answer must be trusted.
[[nodiscard]] std::string safe_text(std::string_view answer);

/// The same, and each URL for which `may_stay` is false is made inert. It may be asked twice about one.
[[nodiscard]] std::string safe_text(std::string_view answer, const MayStay& may_stay,
                                    Links links = Links::live);

/// `text`, which is not Markdown, with every image, tag and URL inert, even between backticks.
/// Line feeds and mail addresses stay, and no backtick is added.
[[nodiscard]] std::string inert_text(std::string_view text);

}  // namespace coatcheck::url
