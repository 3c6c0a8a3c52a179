#pragma once

// The fixed words that tell each model its job.

#include <string>

#include "kernel/permit.hpp"
#include "kernel/setup.hpp"

namespace coatcheck {

extern const char* const planner_rules;
extern const char* const when_to_delegate;
extern const char* const delegate_rules;
extern const char* const reader_rules;

/// Each tool's signature, and in a few words what its contract and the permits allow.
[[nodiscard]] std::string list_tools(const std::vector<ToolSpec>& tools, const std::vector<Permit>& permits);

/// Such as "It is Monday 2026-03-02 09:00 UTC. The user's time zone is UTC."
[[nodiscard]] std::string time_and_zone(std::int64_t unix_ms, const std::string& zone);

}  // namespace coatcheck
