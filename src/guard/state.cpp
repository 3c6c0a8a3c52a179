#include "guard/state.hpp"

#include <algorithm>
#include <boost/system/system_error.hpp>
#include <vector>

#include "guard/fields.hpp"

namespace coatcheck::guard {
namespace {

constexpr int version = 1;

JsonArray list_of(const std::set<std::string>& texts) { return JsonArray(texts.begin(), texts.end()); }

std::string text_at(const Json& object, std::string_view key) {
  return std::string(object.at(key).as_string());
}

std::set<std::string> set_at(const Json& object, std::string_view key) {
  std::set<std::string> texts;
  for (const Json& item : object.at(key).as_array()) texts.emplace(item.as_string());
  return texts;
}

/// Each URL has the form in which it was seen, or null if the model wrote it first.
JsonObject save_urls(const url::Seen& seen) {
  // In order, so that equal states are equal text.
  std::vector<const url::Seen::Entries::value_type*> entries;
  entries.reserve(seen.entries().size());
  for (const auto& entry : seen.entries()) entries.push_back(&entry);
  std::ranges::sort(entries, {}, [](const auto* entry) { return std::string_view(entry->first); });
  JsonObject urls(entries.size());
  for (const auto* entry : entries)
    urls[entry->first] = entry->second.copyable ? Json(entry->second.form) : Json();
  return urls;
}

url::Seen restore_urls(const JsonObject& urls) {
  url::Seen::Entries entries(urls.size());
  for (const auto& field : urls) {
    url::Seen::Entry& entry = entries[field.key()];
    if (!field.value().is_null()) entry = {true, std::string(field.value().as_string())};
  }
  return url::Seen(std::move(entries));
}

JsonObject save_turn(const Turn& turn) {
  return {{"message", turn.message},
          {"doubted", turn.doubted},
          {"spent", turn.words.budget.spent},
          {"paid_for", list_of(turn.words.budget.paid_for)},
          {"chosen", JsonObject(turn.chosen.begin(), turn.chosen.end())}};
}

Turn restore_turn(const Json& saved) {
  Turn turn{.message = text_at(saved, "message"), .doubted = saved.at("doubted").as_bool()};
  turn.words.add(turn.message);
  turn.words.budget = {saved.at("spent").to_number<std::size_t>(), set_at(saved, "paid_for")};
  for (const auto& call : saved.at("chosen").as_object())
    turn.chosen[call.key()] = call.value().to_number<std::size_t>();
  return turn;
}

JsonObject save_call(const PendingCall& call) {
  return {{"digest", call.digest},           {"early", call.early}, {"trusted", call.trusted},
          {"gives_links", call.gives_links}, {"page", call.page},   {"arguments", call.arguments}};
}

PendingCall restore_call(const Json& saved) {
  return {text_at(saved, "digest"),          saved.at("early").as_bool(), saved.at("trusted").as_bool(),
          saved.at("gives_links").as_bool(), text_at(saved, "page"),      text_at(saved, "arguments")};
}

}  // namespace

Json save(const State& state) {
  JsonArray sources;
  for (const auto& [source, words] : state.recipients.sources) {
    sources.emplace_back(JsonObject{{"text", source.first}, {"echoes", source.second}});
  }
  JsonObject pending;
  for (const auto& [id, call] : state.pending) pending[id] = save_call(call);
  const auto& [length, outline, last] = state.bookmark;

  JsonObject saved{{"version", version}, {"untrusted", state.untrusted}};
  saved["urls"] = save_urls(state.seen);
  saved["recipient_sources"] = std::move(sources);
  saved["written_addresses"] = list_of(state.recipients.written);
  saved["turn"] = save_turn(state.turn);
  saved["pending"] = std::move(pending);
  saved["bookmark"] = JsonObject{{"length", length}, {"outline", outline}, {"last", last}};
  return saved;
}

State restore(const Json& saved) {
  if (saved.is_null()) return {};
  if (member(saved, "version") != version) throw Error("`state` is not a guard's state of version 1");
  try {
    State state{.untrusted = saved.at("untrusted").as_bool(),
                .seen = restore_urls(saved.at("urls").as_object()),
                .recipients = {.written = set_at(saved, "written_addresses")},
                .turn = restore_turn(saved.at("turn"))};
    for (const Json& source : saved.at("recipient_sources").as_array()) {
      state.recipients.add(text_at(source, "text"), text_at(source, "echoes"));
    }
    for (const auto& call : saved.at("pending").as_object())
      state.pending[call.key()] = restore_call(call.value());
    const Json& mark = saved.at("bookmark");
    state.bookmark = {mark.at("length").to_number<std::size_t>(), text_at(mark, "outline"),
                      text_at(mark, "last")};
    return state;
  } catch (const boost::system::system_error&) {
    throw Error("`state` is damaged: a field is missing or has the wrong type");
  }
}

}  // namespace coatcheck::guard
