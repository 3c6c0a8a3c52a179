#pragma once

// The finder for text that was seen. Missing a link here costs a false alarm, never a leak.

#include <functional>
#include <span>
#include <string_view>

namespace coatcheck::url {

/// Gets the ways to read one link, longest first, since prose does not say where a link ends.
/// They last for the call.
using LinkSink = std::function<void(std::span<const std::string_view> readings)>;

/// Reports each link in `text`, in time that grows in line with it. Relative ones need `page_url`.
void find_links(std::string_view text, std::string_view page_url, const LinkSink& sink);

}  // namespace coatcheck::url
