#include "conversation/record.hpp"

#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

#include "base/digest.hpp"
#include "conversation/migrate.hpp"

namespace coatcheck {
namespace {

using boost::json::value_from;

constexpr const char* format = "coatcheck-state";
constexpr int version = 2;

std::string key_id(std::string_view key) { return digest(key, "key id").substr(0, 16); }

// Over the parsed form, so that new line endings or indentation are no edit.
std::string seal_of(const JsonObject& state, std::string_view key) {
  return digest(key, "seal " + to_text(state));
}

Json save_turn(const TurnRecord& turn) {
  JsonArray notes;
  for (const NoteRecord& note : turn.notes) {
    notes.push_back(JsonObject{{"text", note.text}, {"after_plans", note.after_plans}});
  }
  JsonArray plans;
  for (const PlanRecord& plan : turn.plans) {
    const Json ended = !plan.ended ? Json() : Json(*plan.ended == Status::ok ? "note" : name_of(*plan.ended));
    plans.push_back(JsonObject{{"text", plan.text},
                               {"ran", plan.ran},
                               {"commands", plan.commands},
                               {"ended", ended},
                               {"grown", plan.grown},
                               {"report", plan.report.text()}});
  }
  return JsonObject{{"sentence", turn.sentence},         {"unattended", turn.unattended},
                    {"started_ms", turn.started_ms},     {"salt", turn.salt},
                    {"inputs", value_from(turn.inputs)}, {"answer_schema", turn.answer_schema},
                    {"notes", std::move(notes)},         {"plans", std::move(plans)},
                    {"answered", turn.answered},         {"called", value_from(turn.called)},
                    {"called_known", turn.called_known}};
}

/// Reads the members of one object into variables, each by its type.
struct Members {
  const Json& object;

  template <class T>
  const Members& operator()(const char* key, T& into) const {
    into = boost::json::value_to<T>(object.at(key));
    return *this;
  }
};

std::optional<Status> open_ending(const Json& ended) {
  if (ended.is_null()) return std::nullopt;
  for (int code = 1; code <= static_cast<int>(Status::limit); ++code) {
    if (ended == name_of(static_cast<Status>(code))) return static_cast<Status>(code);
  }
  return Status::ok;
}

TurnRecord open_turn(const Json& saved) {
  TurnRecord turn{.answer_schema = saved.at("answer_schema")};
  Members{saved}("sentence", turn.sentence)("unattended", turn.unattended)("started_ms", turn.started_ms);
  Members{saved}("salt", turn.salt)("inputs", turn.inputs)("answered", turn.answered);
  Members{saved}("called", turn.called)("called_known", turn.called_known);
  for (const Json& entry : saved.at("notes").as_array()) {
    NoteRecord& note = turn.notes.emplace_back();
    Members{entry}("text", note.text)("after_plans", note.after_plans);
  }
  for (const Json& entry : saved.at("plans").as_array()) {
    PlanRecord& plan = turn.plans.emplace_back();
    Members{entry}("text", plan.text)("ran", plan.ran)("commands", plan.commands)("grown", plan.grown);
    plan.ended = open_ending(entry.at("ended"));
    // The seal shows that this is the text which was saved.
    plan.report = Advice::vouched(std::string(entry.at("report").as_string()));
  }
  return turn;
}

JsonObject unseal(std::string_view saved, std::string_view key) {
  if (saved.starts_with("\xEF\xBB\xBF")) saved.remove_prefix(3);
  Json parsed;
  try {
    parsed = parse_json(saved);
  } catch (const Error& error) {
    throw Error(std::string("the saved state is cut short or damaged (") + error.what() + ")");
  }
  if (!parsed.is_object() || parsed.get_object()["format"] != format)
    throw Error("this is not a saved state of Coatcheck");
  JsonObject& state = parsed.get_object();
  if (const std::int64_t* found = state["version"].if_int64(); found != nullptr && *found > version) {
    throw Error("the saved state is of version " + std::to_string(*found) +
                ", newer than this release reads (" + std::to_string(version) + ")");
  }
  if (state["key"] != Json(key_id(key)))
    throw Error("the saved state was made under another key, which is not here");
  const Json seal = state["seal"];
  state.stable_erase("seal");
  if (seal != Json(seal_of(state, key))) throw Error("the saved state was edited after it was saved");
  return std::move(state);
}

}  // namespace

Json to_json(const Standing& standing) {
  const Progress& progress = standing.progress;
  return JsonObject{{"turn", save_turn(standing.turn)},
                    {"marks", progress.marks},
                    {"trail", progress.trail},
                    {"last_frame", progress.last_frame},
                    {"settled", progress.settled},
                    {"has_questions", progress.has_questions},
                    {"effects", value_from(progress.effects)},
                    {"permits", value_from(standing.spent.permits)},
                    {"delegations", standing.spent.delegations},
                    {"excuses", standing.spent.excuses},
                    {"asked", standing.asked},
                    {"wrote_hidden", standing.wrote_hidden}};
}

Standing read_standing(const Json& saved) {
  Standing standing{open_turn(saved.at("turn"))};
  Progress& progress = standing.progress;
  Members{saved}("marks", progress.marks)("trail", progress.trail)("settled", progress.settled);
  Members{saved}("has_questions", progress.has_questions)("last_frame", progress.last_frame)(
      "effects", progress.effects);
  Members{saved}("permits", standing.spent.permits)("delegations", standing.spent.delegations);
  Members{saved}("excuses", standing.spent.excuses)("asked", standing.asked)("wrote_hidden",
                                                                             standing.wrote_hidden);
  return standing;
}

std::string save_record(const Record& record, std::string_view key) {
  JsonArray earlier;
  for (const TurnRecord& turn : record.earlier) earlier.push_back(save_turn(turn));
  JsonObject state{{"format", format},
                   {"version", version},
                   {"key", key_id(key)},
                   {"unfinished", record.unfinished},
                   {"turns", record.turns},
                   {"earlier", std::move(earlier)},
                   {"last", to_json(record.last)},
                   {"notes", value_from(record.notes)},
                   {"card", record.card},
                   {"card_digest", record.card_digest},
                   {"journal", record.journal}};
  const std::string seal = seal_of(state, key);
  state["seal"] = seal;
  return to_text(std::move(state)) + "\n";
}

Record open_record(std::string_view saved, std::string_view key) {
  Json state = unseal(saved, key);
  if (state.at("version") == 1) state = from_version_1(state.as_object(), key);
  Record record{.last = read_standing(state.at("last"))};
  Members{state}("turns", record.turns)("unfinished", record.unfinished)("notes", record.notes);
  Members{state}("card", record.card)("card_digest", record.card_digest)("journal", record.journal);
  for (const Json& turn : state.at("earlier").as_array()) record.earlier.push_back(open_turn(turn));
  return record;
}

}  // namespace coatcheck
