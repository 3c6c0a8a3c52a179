#pragma once

// tree-sitter's tree of a Bash script.

#include <tree_sitter/api.h>

#include <memory>
#include <string_view>
#include <vector>

namespace coatcheck::guard {

using Tree = std::unique_ptr<TSTree, decltype(&ts_tree_delete)>;
using Nodes = std::vector<TSNode>;

/// Null for a script that has a syntax error or is too long or too slow to read.
[[nodiscard]] Tree parse_bash(std::string_view text);

[[nodiscard]] Nodes children_of(TSNode node);
[[nodiscard]] std::string_view type_of(TSNode node);
[[nodiscard]] bool is_redirect(TSNode node);
[[nodiscard]] bool is_expansion(TSNode node);

/// Whether Bash would end the here-document of `redirect` where the grammar does.
[[nodiscard]] bool ends_as_parsed(TSNode redirect, std::string_view source);

}  // namespace coatcheck::guard
