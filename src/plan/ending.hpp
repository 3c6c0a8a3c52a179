#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/syntax.hpp"

namespace coatcheck::plan {

/// The plan, on the same lines, changed so that it returns the answer that it was meant to give: its last
/// expression, the value of the function that it consists of, or what it prints. Nothing if it needs no
/// change.
///
/// `syntax` has been through `mark_guest`. `reads` are the tools whose result is all that a call is for.
/// Throws `Refusal` if the plan drops an answer and it is not clear which.
[[nodiscard]] std::optional<std::string> with_answer(Syntax& syntax, const std::vector<std::string>& reads);

}  // namespace coatcheck::plan
