#pragma once

// Chat apps also link a host with no scheme, such as `evil.example/4711`.

#include <string_view>
#include <vector>

namespace coatcheck::url {

/// `urls_in_prose`, and the bare hosts between them with their paths: in order, and not overlapping.
/// A mail address is none, and nor is a file's name, such as `report.pdf` or `notes.md`.
[[nodiscard]] std::vector<std::string_view> links_shown(std::string_view text);

/// Whether `link` is a registered name or an IP address and no more, such as `python.org`. It has no room for
/// data.
[[nodiscard]] bool is_site_name(std::string_view link);

}  // namespace coatcheck::url
