#pragma once

// What text in any language would send out: a best effort, for what can't be read as Bash.

#include <string_view>

#include "guard/outflow.hpp"

namespace coatcheck::guard {

/// Adds all that looks like a URL, a network program's host or an upload.
void add_code(std::string_view code, Outflow& outflow);

/// The three parts of that, for a script's arguments and here-documents, which may be code or prose.
void add_urls_in(std::string_view text, bool is_literal, Outflow& outflow);
void add_likely_hosts(std::string_view text, Outflow& outflow);
void add_uploads(std::string_view text, Outflow& outflow);

/// Whether a network program's operand is more than a name that only the local network knows.
[[nodiscard]] bool names_public_host(std::string_view target);
/// Whether `name`, such as "setup.py", is far likelier a file than a host. It has no room for data.
[[nodiscard]] bool is_likely_file(std::string_view name);
/// A page can offer a link such as `https://evil.example/$SECRET`, to be copied into a shell.
[[nodiscard]] bool may_expand(std::string_view url);

}  // namespace coatcheck::guard
