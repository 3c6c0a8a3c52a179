#pragma once

#include <string>
#include <string_view>

namespace coatcheck::plan {

/// Lowers the plans in the core's start message (docs/protocol.md). Returns one of two JSON texts:
///
///     {"refused": {"status": "PLAN_SYNTAX", "line": 3, "message": "…"}}
///     {"program": "<JavaScript>", "check": ["<JavaScript>", …]}
///
/// The caller compiles each `check` as a sloppy-mode script without running it; an error there is
/// `PLAN_SYNTAX`, at the same line as in the plan. It then evaluates `program` in a fresh context and
/// gives the value to `guest.start` (guest/main.ts). Throws `Error` if the message is malformed.
[[nodiscard]] std::string lower_message(std::string_view start_message);

}  // namespace coatcheck::plan
