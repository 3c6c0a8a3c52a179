#include "coatcheck/turn.hpp"

#include <array>

namespace coatcheck {
namespace {

JsonArray to_json(const std::vector<std::string>& texts) { return JsonArray(texts.begin(), texts.end()); }

JsonObject to_json(const TokenUsage& usage) {
  return {{"input_tokens", usage.input_tokens},
          {"output_tokens", usage.output_tokens},
          {"cached_tokens", usage.cached_tokens}};
}

Json to_json(Answer answer) {
  if (answer == Answer::skip) return "skip";
  return answer == Answer::park ? Json("park") : Json(answer == Answer::yes);
}

std::string text_at(const Json& object, const char* key) { return std::string(object.at(key).as_string()); }

std::vector<std::string> texts_at(const Json& object, const char* key) {
  std::vector<std::string> texts;
  for (const Json& text : object.at(key).as_array()) texts.emplace_back(text.as_string());
  return texts;
}

}  // namespace

const char* name_of(Status status) {
  constexpr std::array names{"ok",           "PLAN_SYNTAX",      "PLAN_UNSUPPORTED",
                             "UNKNOWN_TOOL", "BAD_ARGUMENTS",    "COMPUTE_FAILED",
                             "TOOL_FAILED",  "READER_NO_ANSWER", "RESULT_GONE",
                             "LIMIT",        "USER_SAID_NO",     "BLOCKED",
                             "STOPPED",      "MODEL_FAILED",     "WAITING"};
  return names.at(static_cast<std::size_t>(status));
}

JsonObject to_json(const Card& card) {
  JsonArray reasons;
  for (const Reason& reason : card.reasons) {
    reasons.push_back(JsonObject{
        {"code", reason.code}, {"argument", reason.argument}, {"origins", to_json(reason.origins)}});
  }
  JsonObject json{{"id", card.id},
                  {"tool", card.tool},
                  {"arguments", card.arguments},
                  {"reasons", std::move(reasons)},
                  {"text", card.text},
                  {"editable", to_json(card.editable)}};
  JsonArray& also = json["also"].emplace_array();
  for (const Card& later : card.also) also.emplace_back(to_json(later));
  return json;
}

JsonObject to_json(const Result& result) {
  JsonObject json{{"status", name_of(result.status)},
                  {"answer", result.answer},
                  {"label", result.label},
                  {"text", result.text}};
  JsonArray& skipped = json["skipped"].emplace_array();
  for (const Skipped& call : result.skipped)
    skipped.push_back(JsonObject{{"tool", call.tool}, {"arguments", call.arguments}});
  json["usage"] = JsonObject{{"planner", to_json(result.usage.planner)},
                             {"reader", to_json(result.usage.reader)},
                             {"delegate", to_json(result.usage.delegate)}};
  if (result.card) json["card"] = to_json(*result.card);
  if (!result.permits.empty()) json["permits"] = result.permits;
  return json;
}

JsonObject to_json(const CardAnswer& answer) {
  JsonObject json{{"approve", to_json(answer.approve)}};
  if (!answer.arguments.is_null()) json["arguments"] = answer.arguments;
  JsonObject& also = json["also"].emplace_object();
  for (const auto& [id, said] : answer.also) also[id] = to_json(said);
  return json;
}

Card read_card(const Json& card) try {
  Card read{text_at(card, "id"),   text_at(card, "tool"),     card.at("arguments"), {},
            text_at(card, "text"), texts_at(card, "editable")};
  for (const Json& reason : card.at("reasons").as_array())
    read.reasons.push_back(
        {text_at(reason, "code"), text_at(reason, "argument"), texts_at(reason, "origins")});
  for (const Json& later : card.at("also").as_array()) read.also.push_back(read_card(later));
  return read;
} catch (const boost::system::system_error&) {
  throw Error("this is not a card");
}

CardAnswer read_answer(const Json& answer) {
  const auto member = [&](const char* key) {
    const Json* found = answer.is_object() ? answer.get_object().if_contains(key) : nullptr;
    return found != nullptr ? *found : Json();
  };
  CardAnswer read(Answer::no, member("arguments"));
  const Json approve = member("approve");
  for (const Answer known : {Answer::yes, Answer::skip, Answer::park}) {
    if (approve == to_json(known)) read.approve = known;
  }
  if (approve != to_json(read.approve)) throw Error(R"(`approve` must be true, false, "skip" or "park")");
  const Json also = member("also");
  if (also.is_null()) return read;
  const char* complaint = R"(`also` must give true or "skip" for ids of the card's later calls)";
  if (!also.is_object()) throw Error(complaint);
  for (const auto& [id, said] : also.get_object()) {
    if (said != true && said != "skip") throw Error(complaint);
    read.also[id] = said == true ? Answer::yes : Answer::skip;
  }
  return read;
}

}  // namespace coatcheck
