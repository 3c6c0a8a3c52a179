#include "coatcheck/turn.hpp"

#include <array>

namespace coatcheck {

const char* name_of(Status status) {
  constexpr std::array names{"ok",           "PLAN_SYNTAX",      "PLAN_UNSUPPORTED",
                             "UNKNOWN_TOOL", "BAD_ARGUMENTS",    "COMPUTE_FAILED",
                             "TOOL_FAILED",  "READER_NO_ANSWER", "RESULT_GONE",
                             "LIMIT",        "USER_SAID_NO",     "BLOCKED",
                             "STOPPED",      "MODEL_FAILED"};
  return names.at(static_cast<std::size_t>(status));
}

JsonObject to_json(const Card& card) {
  JsonArray reasons;
  for (const Reason& reason : card.reasons) {
    reasons.push_back(JsonObject{{"code", reason.code},
                                 {"argument", reason.argument},
                                 {"origins", JsonArray(reason.origins.begin(), reason.origins.end())}});
  }
  return {{"id", card.id},
          {"tool", card.tool},
          {"arguments", card.arguments},
          {"reasons", std::move(reasons)},
          {"text", card.text}};
}

JsonObject to_json(const Result& result) {
  return {{"status", name_of(result.status)},
          {"answer", result.answer},
          {"label", result.label},
          {"text", result.text}};
}

}  // namespace coatcheck
