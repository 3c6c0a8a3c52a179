#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/syntax.hpp"

namespace coatcheck::plan {

/// Whether the global of that name stands for a command of the guest, such as `run`.
[[nodiscard]] bool is_command(std::string_view name);

/// Whether a plan may use the global of that name.
[[nodiscard]] bool is_builtin(std::string_view name);

/// Throws `Refusal` if the node, whose identifiers are resolved, could mean something else than in Node.
void check_supported(const Node& node);

/// Throws `Refusal` if the node calls `run` with anything but a literal, or one that is not among
/// `tools`. With no `tools`, any name passes.
void check_tool(const Node& node, const std::vector<std::string>* tools);

}  // namespace coatcheck::plan
