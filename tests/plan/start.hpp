#pragma once

#include <string>
#include <string_view>

#include "coatcheck/json.hpp"

namespace coatcheck::plan {

/// The core's message that starts `plan`, with the tools `read` and `send`.
inline std::string start_message(std::string_view plan, const JsonArray& earlier = {}, int first = 0) {
  return to_text(JsonObject{
      {"plan", plan},
      {"first", first},
      {"earlier", earlier},
      {"tools", JsonArray{"read", "send"}},
      {"reads", JsonArray{Json("read")}},
      {"limits", JsonObject{{"depth", 200}, {"commands", 100'000}, {"ms", 5000}, {"bytes", 256 << 20}}}});
}

}  // namespace coatcheck::plan
