#pragma once

// Reads the dictionaries that coatcheck/_conversation.py makes.

#include <string>
#include <vector>

#include "coatcheck/conversation.hpp"
#include "values.hpp"

namespace coatcheck::python {

[[nodiscard]] Limits read_limits(const nb::dict& given);
/// Sets no callback that `Driver` would call.
[[nodiscard]] Options read_options(const nb::dict& settings);
[[nodiscard]] Turn read_turn(const nb::dict& settings);
[[nodiscard]] Resumption read_resumption(const nb::dict& settings);

[[nodiscard]] std::vector<std::string> texts_of(nb::handle texts);
/// The bytes of a `bytes`, as paths and keys are passed.
[[nodiscard]] std::string bytes_of(nb::handle bytes);

}  // namespace coatcheck::python
