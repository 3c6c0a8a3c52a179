#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernel/setup.hpp"

namespace coatcheck {

/// The tools as the planner reads them, in lines that each end in a line feed: the types that are used
/// more than once, then each tool's description as a comment, and a call with TypeScript types. What
/// `remark` gives for a tool is added to its comment.
[[nodiscard]] std::string signatures_of(const std::vector<ToolSpec>& tools,
                                        const std::function<std::string(const ToolSpec&)>& remark);

}  // namespace coatcheck
