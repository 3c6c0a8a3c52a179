#pragma once

// The finder for text that was seen. Missing a link here costs a false alarm, never a leak.

#include <functional>
#include <span>
#include <string_view>

namespace coatcheck::url {

/// A link in a text. It lasts for the call that gets it.
struct Link {
  /// The ways to read it, longest first, since prose does not say where a link ends. None if it is relative
  /// and there is no page.
  std::span<const std::string_view> readings;
  /// In markup: the link as it is written, less what may have run into it if the markup was left open.
  std::string_view stem;
};

/// Returns whether the link is the text's own. A `<base>` that is not has no effect.
using LinkSink = std::function<bool(const Link&)>;

/// Reports each link in `text`, in time that grows in line with it.
void find_links(std::string_view text, std::string_view page_url, const LinkSink& sink);

}  // namespace coatcheck::url
