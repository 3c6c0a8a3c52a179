#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <vector>

namespace coatcheck {

/// `coatcheck tools`. Writes TOML to `out`: comments that list the servers' tools with their contracts,
/// and a proposed contract for each that lacks one. First it pins anew the changed tools that `accept`
/// names. Throws `Error` for a bad configuration, a server that can't be used or an unknown name.
void run_tools_command(const std::filesystem::path& config_file, const std::vector<std::string>& accept,
                       std::ostream& out);

}  // namespace coatcheck
