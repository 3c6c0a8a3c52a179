#include "cli/json_frontend.hpp"

#include <utility>

#include "cli/output.hpp"

namespace coatcheck::cli {
namespace {

void print_event(const char* name, JsonObject fields) {
  JsonObject event{{"event", name}};
  for (auto& field : fields) event.emplace(field.key(), std::move(field.value()));
  print_json(Json(std::move(event)));
}

void take_answer(const JsonObject& message, JsonFrontend::Parking parking, Conversation& conversation) {
  const Json& card = message.at("card");
  if (!card.is_string())
    throw Error(R"(an answer is {"card": ID, "approve": true, false, "skip" or "park"})");
  const CardAnswer answer = read_answer(message);
  if (answer.approve == Answer::park && parking == JsonFrontend::Parking::refused) {
    throw Error("a turn can be parked only with --state and its journal");
  }
  if (!conversation.answer(card.get_string(), answer)) throw Error("no card with that id is open");
}

void take_note(const Json& note, Conversation& conversation) {
  if (!note.is_string()) throw Error(R"(a note is {"note": TEXT})");
  if (!conversation.note(std::string(note.get_string()))) throw Error("the note came too late for this turn");
}

}  // namespace

void JsonFrontend::show_event(const JsonObject& event) { print_json(event); }

void JsonFrontend::show_card(const Card& card, Console& /*console*/) { print_event("card", to_json(card)); }

void JsonFrontend::show_result(const Result& result) { print_event("result", to_json(result)); }

void JsonFrontend::show_problem(std::string_view text) {
  print_event("error", {{"text", "A line of input was ignored: " + std::string(text)}});
}

void JsonFrontend::take_line(const std::string& line, Conversation& conversation) {
  if (line.find_first_not_of(" \t") == std::string::npos) return;
  const Json parsed = parse_json(line);
  const JsonObject* message = parsed.if_object();
  if (message == nullptr || message->count("card") + message->count("note") + message->count("stop") != 1) {
    throw Error(R"(expected an object with exactly one of "card", "note" and "stop")");
  }
  if (message->contains("card")) return take_answer(*message, parking_, conversation);
  if (message->contains("note")) return take_note(message->at("note"), conversation);
  if (message->at("stop") != true) throw Error(R"(a stop is {"stop": true})");
  conversation.stop();
}

}  // namespace coatcheck::cli
