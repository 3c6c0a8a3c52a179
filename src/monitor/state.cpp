#include "monitor/state.hpp"

#include <boost/describe/class.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

#include "base/digest.hpp"

namespace coatcheck {

using boost::json::value_from;
using boost::json::value_from_tag;
using boost::json::value_to;
using boost::json::value_to_tag;

// These members are saved under their own names.
BOOST_DESCRIBE_STRUCT(NoteRecord, (), (text, after_plans))
BOOST_DESCRIBE_STRUCT(PlanRecord, (), (text, ran, commands, ended, grown, report))
BOOST_DESCRIBE_STRUCT(TurnRecord, (),
                      (sentence, unattended, started_ms, salt, inputs, answer_schema, notes, plans, answered,
                       called, called_known))
BOOST_DESCRIBE_STRUCT(Progress, (), (marks, trail, last_frame, settled, has_questions, effects))
BOOST_DESCRIBE_STRUCT(Spent, (), (permits, delegations, excuses))
BOOST_DESCRIBE_STRUCT(Standing, (), (turn, asked, wrote_hidden))
BOOST_DESCRIBE_STRUCT(Record, (), (unfinished, turns, earlier, notes, card, card_digest, journal))

void tag_invoke(value_from_tag /*tag*/, Json& saved, const Advice& report) { saved = report.text(); }

// The seal shows that this is the text which was saved.
Advice tag_invoke(value_to_tag<Advice> /*tag*/, const Json& saved) {
  return Advice::vouched(std::string(saved.as_string()));
}

void tag_invoke(value_from_tag /*tag*/, Json& saved, Status ended) {
  saved = ended == Status::ok ? "note" : name_of(ended);
}

Status tag_invoke(value_to_tag<Status> /*tag*/, const Json& saved) {
  auto ended = Status::limit;
  while (ended != Status::ok && saved != name_of(ended))
    ended = static_cast<Status>(static_cast<int>(ended) - 1);
  return ended;
}

namespace {

constexpr const char* format = "coatcheck-state";
constexpr int version = 2;

std::string key_id(std::string_view key) { return digest(key, "key id").substr(0, 16); }

// Over the parsed form, so that new line endings or indentation are no edit.
std::string seal_of(const JsonObject& state, std::string_view key) {
  return digest(key, "seal " + to_text(state));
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

JsonObject from_version_1(JsonObject state, std::string_view key, const Retrace& retrace) {
  JsonArray turns = std::move(state.at("turns").as_array());
  for (Json& each : turns) {
    JsonObject& turn = each.as_object();
    turn["answer_schema"] = nullptr;
    turn["answered"] = &each != &turns.back() || !state.at("unfinished").as_bool();
    turn["called"] = JsonArray();
    turn["called_known"] = false;
    for (Json& plan : turn.at("plans").as_array()) plan.as_object().emplace("report", "");
  }
  // It did not count what was written or excused, so the worst is assumed of any turn that could have.
  Standing last{.progress = retrace(state.at("ledger").as_array(), turns.back(), key)};
  last.spent.excuses = !last.progress.effects.empty();
  last.wrote_hidden = last.spent.excuses || turns.size() > 1 || !state.at("unfinished").as_bool();
  state["last"] = to_json(last);
  state["last"].as_object()["turn"] = turns.back();
  state["turns"] = turns.size();
  turns.pop_back();
  state["earlier"] = std::move(turns);
  state["notes"] = JsonArray();
  for (const char* none : {"card", "card_digest", "journal"}) state[none] = "";
  return state;
}

}  // namespace

Json to_json(const Standing& standing) {
  Json saved = value_from(standing);
  for (const Json& more : {value_from(standing.progress), value_from(standing.spent)})
    saved.as_object().insert(more.as_object().begin(), more.as_object().end());
  return saved;
}

Standing read_standing(const Json& saved) {
  auto standing = value_to<Standing>(saved);
  standing.progress = value_to<Progress>(saved);
  standing.spent = value_to<Spent>(saved);
  return standing;
}

std::string save_record(const Record& record, std::string_view key) {
  JsonObject state{{"format", format}, {"version", version}, {"key", key_id(key)}};
  for (Json members = value_from(record); auto& member : members.as_object())
    state[member.key()] = std::move(member.value());
  state["last"] = to_json(record.last);
  const std::string seal = seal_of(state, key);
  state["seal"] = seal;
  return to_text(std::move(state)) + "\n";
}

Record open_record(std::string_view saved, std::string_view key, const Retrace& retrace) {
  Json state = unseal(saved, key);
  if (state.at("version") == 1) state = from_version_1(state.as_object(), key, retrace);
  auto record = value_to<Record>(state);
  record.last = read_standing(state.at("last"));
  return record;
}

}  // namespace coatcheck
