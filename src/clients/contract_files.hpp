#pragma once

#include <filesystem>
#include <string>

#include "toml/section.hpp"

namespace coatcheck::clients {

/// The checked contracts in the `tools` table of `file`, by name.
[[nodiscard]] JsonObject contracts_in(const Section& file);

/// The contracts of what `section` lists under `include`: ready-made ones by name, and files by a path
/// from `folder`. `prefix` goes before each tool's name.
[[nodiscard]] JsonObject included_contracts(const Section& section, const std::filesystem::path& folder,
                                            const std::string& prefix);

}  // namespace coatcheck::clients
