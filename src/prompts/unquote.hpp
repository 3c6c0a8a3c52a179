#pragma once

#include <optional>
#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck {

/// The value of `text`, if it is JSON.
[[nodiscard]] std::optional<Json> as_json(std::string_view text);

/// `value` with each string read as JSON where `schema` wants no string but what that string spells:
/// "98.70" for a number, "[1, 2]" for a list. The result may still not fit.
[[nodiscard]] Json unquoted(Json value, const Json& schema);

}  // namespace coatcheck
