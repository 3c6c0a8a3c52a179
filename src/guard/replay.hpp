#pragma once

#include <vector>

#include "guard/policy.hpp"
#include "guard/request.hpp"
#include "guard/state.hpp"
#include "guard/verdict.hpp"

namespace coatcheck::guard {

/// Takes the request's items into `state`, in order, and judges those at the indexes `open`. Doing it a
/// second time changes nothing.
[[nodiscard]] std::vector<Judgement> replay(const Request& request, const std::vector<std::size_t>& open,
                                            const Policy& policy, State& state, Judge& judge);

}  // namespace coatcheck::guard
