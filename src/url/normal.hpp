#pragma once

// Normalising. The parser forgives much more than Coatcheck may: whatever it drops or rewrites could
// carry data, or be read differently by the tool's own parser.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace ada {
struct url_aggregator;
}

namespace coatcheck::url {

/// The most bytes in a URL of the user's words, or in one that relative links start from.
inline constexpr std::size_t longest_made_url = 2048;

/// Whether `url` starts with a scheme; "localhost:8080" does not.
[[nodiscard]] bool has_scheme(std::string_view url);

/// `url`, with `scheme` (such as "https:") in front if it has none.
[[nodiscard]] std::string with_scheme(std::string_view url, std::string_view scheme);

/// The parser's form of an absolute `url`, if the two differ only in scheme and host case, IDNA, a default
/// port, an empty path and the escapes that the parser adds.
[[nodiscard]] std::optional<std::string> normalise(std::string_view url);

/// What the parser makes of an absolute `url`, whatever it has to drop or rewrite.
[[nodiscard]] std::optional<std::string> as_parsed(std::string_view url);

[[nodiscard]] std::string percent_decoded(std::string_view text);

/// `text` with U+FFFD for each stray byte, as a tool would return it and as JSON can hold it.
[[nodiscard]] std::string well_formed(std::string_view text);

/// `name=value`, as a form sends it.
[[nodiscard]] std::string form_field(std::string_view name, std::string_view value);

/// All of `url` past its scheme as a person would read it: the host in Unicode, no default port, escapes
/// decoded. Nothing unless `url` can be normalised and has no needless escape.
[[nodiscard]] std::optional<std::string> readable(std::string_view url);

/// The address that a page's relative links start from.
class Page {
 public:
  explicit Page(std::string_view url);
  /// The absolute URL that `link` means here; nothing if the page's own URL does not parse.
  [[nodiscard]] std::optional<std::string> resolve(std::string_view link) const;

 private:
  std::shared_ptr<const ada::url_aggregator> base_;
};

}  // namespace coatcheck::url
