#include "conversation/record.hpp"

#include "base/digest.hpp"

namespace coatcheck {
namespace {

constexpr const char* format = "coatcheck-state";
constexpr int version = 1;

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
                               {"first_entry", plan.first_entry}});
    JsonObject& saved = plans.back().get_object();
    if (!plan.marks.empty()) saved["marks"] = plan.marks;
    if (!plan.report.text().empty()) saved["report"] = plan.report.text();
  }
  return JsonObject{{"sentence", turn.sentence},
                    {"unattended", turn.unattended},
                    {"started_ms", turn.started_ms},
                    {"salt", turn.salt},
                    {"inputs", JsonArray(turn.inputs.begin(), turn.inputs.end())},
                    {"notes", std::move(notes)},
                    {"plans", std::move(plans)}};
}

std::string string_at(const Json& json, const char* key) { return std::string(json.at(key).as_string()); }

std::optional<Status> open_ending(const Json& ended) {
  if (ended.is_null()) return std::nullopt;
  for (int code = 1; code <= static_cast<int>(Status::limit); ++code) {
    if (ended == name_of(static_cast<Status>(code))) return static_cast<Status>(code);
  }
  return Status::ok;
}

TurnRecord open_turn(const Json& saved) {
  TurnRecord turn{string_at(saved, "sentence"), saved.at("unattended").as_bool(),
                  saved.at("started_ms").as_int64(), string_at(saved, "salt")};
  for (const Json& name : saved.at("inputs").as_array()) turn.inputs.emplace_back(name.as_string());
  for (const Json& note : saved.at("notes").as_array()) {
    turn.notes.push_back({string_at(note, "text"), note.at("after_plans").to_number<std::size_t>()});
  }
  for (const Json& plan : saved.at("plans").as_array()) {
    turn.plans.push_back({string_at(plan, "text"), plan.at("ran").as_bool(),
                          plan.at("commands").to_number<std::size_t>(), open_ending(plan.at("ended")),
                          plan.at("grown").as_bool(), plan.at("first_entry").to_number<std::size_t>()});
    PlanRecord& opened = turn.plans.back();
    if (plan.get_object().contains("marks")) opened.marks = string_at(plan, "marks");
    // The seal shows that this is the text which was saved.
    if (plan.get_object().contains("report")) opened.report = Advice::vouched(string_at(plan, "report"));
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

std::string save_record(const Record& record, std::string_view key) {
  JsonArray turns;
  for (const TurnRecord& turn : record.turns) turns.push_back(save_turn(turn));
  JsonArray ledger;
  for (const Ledger::Entry& entry : record.ledger) {
    JsonArray reads;
    for (const Ledger::Read& read : entry.reads) reads.emplace_back(read.digests);
    ledger.push_back(JsonObject{{"tool", entry.tool},
                                {"call", entry.call},
                                {"recipients", entry.recipients},
                                {"finished", entry.finished},
                                {"marked", entry.marked},
                                {"replaced", entry.replaced},
                                {"reads", std::move(reads)}});
    if (!entry.frame.empty()) ledger.back().get_object()["frame"] = entry.frame;
  }
  JsonObject state{{"format", format},          {"version", version},
                   {"key", key_id(key)},        {"unfinished", record.unfinished},
                   {"turns", std::move(turns)}, {"ledger", std::move(ledger)}};
  JsonObject links;
  for (const auto& [name, link] : record.excuses) links[name] = link;
  if (!links.empty()) state["links"] = std::move(links);
  const std::string seal = seal_of(state, key);
  state["seal"] = seal;
  return to_text(std::move(state)) + "\n";
}

Record open_record(std::string_view saved, std::string_view key) {
  const Json state = unseal(saved, key);
  Record record{.unfinished = state.at("unfinished").as_bool()};
  for (const Json& turn : state.at("turns").as_array()) record.turns.push_back(open_turn(turn));
  for (const Json& entry : state.at("ledger").as_array()) {
    record.ledger.push_back({string_at(entry, "tool"), string_at(entry, "call"),
                             string_at(entry, "recipients"), entry.at("finished").as_bool(), "",
                             entry.at("marked").as_bool(), entry.at("replaced").as_bool()});
    for (const Json& read : entry.at("reads").as_array())
      record.ledger.back().reads.push_back({std::string(read.as_string())});
    if (entry.get_object().contains("frame")) record.ledger.back().frame = string_at(entry, "frame");
  }
  if (const Json* links = state.get_object().if_contains("links")) {
    for (const auto& [name, link] : links->as_object()) record.excuses.emplace(name, link.as_string());
  }
  return record;
}

}  // namespace coatcheck
