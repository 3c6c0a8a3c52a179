#pragma once

// From a configuration to what a conversation needs. Each function throws `Error` with one line that
// is safe to print, such as for a variable that is not set.

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "clients/config.hpp"
#include "coatcheck/conversation.hpp"

namespace coatcheck {

/// The model of the section named `role`, with what it takes from variables filled in.
[[nodiscard]] Model model_of(const ModelConfig& model, const Config& config, const std::string& role);

/// The models, their instructions, the user and the limits. Starts no server and makes no request.
/// `planner` is empty if the configuration has none.
[[nodiscard]] Options options_without_tools(const Config& config);

/// The servers, with what they take from variables filled in.
[[nodiscard]] std::vector<McpServer> servers_of(const Config& config);

/// `options_without_tools`, and the servers' tools with their contracts. The servers end when the last
/// copy of the tools is destroyed. `on_notice` is that of `McpOptions`.
[[nodiscard]] Options options_with_tools(const Config& config,
                                         std::function<void(const std::string&)> on_notice,
                                         const std::stop_token& stop = {});

/// Throws, with the place in the file, for a permit that a conversation with just these tools would refuse.
void check_permits(const Config& config, const std::vector<Tool>& tools);

}  // namespace coatcheck
