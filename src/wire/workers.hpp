#pragma once

// What the workers are told besides values, and what their refusals mean: docs/protocol.md.

#include "kernel/setup.hpp"
#include "kernel/store.hpp"

namespace coatcheck {

/// The message that starts a plan.
[[nodiscard]] std::string plan_message(const std::string& plan, Ticket first, const JsonArray& earlier,
                                       const std::vector<const ToolSpec*>& tools, const Limits& limits);

/// Throws the fault for a plan that the guest refused. `line` is where.
[[noreturn]] void fail_refused(const Json& refusal, std::size_t line);

/// The members of a message to a realm, besides its inputs.
[[nodiscard]] std::string realm_fields(std::string_view code, const JsonArray& paths, bool writes,
                                       std::int64_t now_ms, std::string_view seed, const Limits& limits);

/// Spares the commonest computations their trip to a realm: `+` over strings alone or numbers alone, and a
/// template of strings and whole numbers.
[[nodiscard]] std::optional<Json> plain_sum(const Computation& computation, std::string_view code);

/// Ends the attempt with advice for what a worker called `unsupported`.
[[noreturn]] void fail_unsupported(const Json& what);

}  // namespace coatcheck
