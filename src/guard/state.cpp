#include "guard/state.hpp"

#include <boost/system/system_error.hpp>
#include <set>
#include <utility>

#include "guard/fields.hpp"
#include "url/normal.hpp"

namespace coatcheck::guard {
namespace {

constexpr int version = 2;

std::string text_at(const Json& object, std::string_view key) {
  return std::string(object.at(key).as_string());
}

template <typename Texts>
Texts texts_at(const Json& object, std::string_view key) {
  Texts texts;
  for (const Json& item : object.at(key).as_array()) texts.insert(texts.end(), std::string(item.as_string()));
  return texts;
}

std::string web_key(std::string_view url) { return url::key_of(url::with_scheme(url, "https:")); }

// In memory, a URL that was seen has a plus sign and its form, and one that the model wrote first has
// nothing.
std::string seen_key(std::string_view key) { return "seen " + std::string(key); }
std::string seen_value(const url::Seen::Entry& entry) { return entry.copyable ? "+" + entry.form : ""; }

url::Seen seen_in(const Memory& memory) {
  return url::Seen([&memory](const std::string& key) -> std::optional<url::Seen::Entry> {
    const auto value = memory.find(seen_key(key));
    if (!value) return std::nullopt;
    return value->empty() ? url::Seen::Entry() : url::Seen::Entry{true, value->substr(1)};
  });
}

JsonObject save_turn(const Turn& turn) {
  const auto& [spent, paid_for] = turn.words.budget;
  return {{"message", turn.message},
          {"doubted", turn.doubted},
          {"spent", spent},
          {"paid_for", JsonArray(paid_for.begin(), paid_for.end())},
          {"chosen", JsonObject(turn.chosen.begin(), turn.chosen.end())}};
}

Turn restore_turn(const Json& saved) {
  Turn turn{.message = text_at(saved, "message"), .doubted = saved.at("doubted").as_bool()};
  turn.words.add(turn.message);
  turn.words.budget = {saved.at("spent").to_number<std::size_t>(),
                       texts_at<std::set<std::string>>(saved, "paid_for")};
  for (const auto& call : saved.at("chosen").as_object())
    turn.chosen[call.key()] = call.value().to_number<std::size_t>();
  return turn;
}

JsonObject save_call(const PendingCall& call) {
  return {{"digest", call.digest},
          {"early", call.early},
          {"trusted", call.trusted},
          {"gives_links", call.gives_links},
          {"page", call.page},
          {"arguments", call.arguments},
          {"held", JsonArray(call.held.begin(), call.held.end())},
          {"allowed", call.allowed},
          {"order", call.order}};
}

PendingCall restore_call(const Json& saved, bool is_first_version) {
  PendingCall call{text_at(saved, "digest"),      saved.at("early").as_bool(),
                   saved.at("trusted").as_bool(), saved.at("gives_links").as_bool(),
                   text_at(saved, "page"),        text_at(saved, "arguments")};
  if (is_first_version) return call;
  call.held = texts_at<std::vector<std::string>>(saved, "held");
  call.allowed = saved.at("allowed").as_bool();
  call.order = saved.at("order").to_number<std::size_t>();
  return call;
}

/// Version 1 listed what is now in the pages.
void take_lists(const Json& saved, State& state) {
  for (const auto& url : saved.at("urls").as_object()) {
    state.memory.keep(seen_key(url.key()),
                      url.value().is_null() ? "" : seen_value({true, std::string(url.value().as_string())}));
  }
  for (const Json& address : saved.at("written_addresses").as_array())
    state.recipients.wrote(address.as_string());
  for (const Json& source : saved.at("recipient_sources").as_array())
    state.recipients.add(text_at(source, "text"), text_at(source, "echoes"));
}

}  // namespace

State::State(const Json& saved, GuardArchive* archive) : memory(member(saved, "pages"), archive) {
  if (archive != nullptr || !saved.is_null()) seen = seen_in(memory);
  if (saved.is_null()) return;
  const bool is_first_version = member(saved, "version") == 1;
  if (!is_first_version && member(saved, "version") != version)
    throw Error("`state` is not a guard's state of version 1 or 2");
  try {
    if (is_first_version) {
      take_lists(saved, *this);
    } else {
      (void)saved.at("pages").as_array();
      if (saved.at("archived").as_bool() && archive == nullptr)
        throw Error("`state` opens only with its archive");
      recipients.count = saved.at("recipient_sources").to_number<std::size_t>();
    }
    untrusted = saved.at("untrusted").as_bool();
    turn = restore_turn(saved.at("turn"));
    for (const auto& call : saved.at("pending").as_object())
      pending[call.key()] = restore_call(call.value(), is_first_version);
    const Json& mark = saved.at("bookmark");
    bookmark = {mark.at("length").to_number<std::size_t>(), text_at(mark, "outline"), text_at(mark, "last")};
  } catch (const boost::system::system_error&) {
    throw Error("`state` is damaged: a field is missing or has the wrong type");
  }
  flush();
}

void State::flush() {
  if (!memory.is_archived()) return;
  for (const auto& [key, entry] : seen.entries()) memory.keep(seen_key(key), seen_value(entry));
  seen = seen_in(memory);
  memory.flush();
}

Json State::save() const {
  std::vector<std::pair<std::string, std::string>> urls;
  urls.reserve(seen.entries().size());
  for (const auto& [key, entry] : seen.entries()) urls.emplace_back(seen_key(key), seen_value(entry));
  JsonObject calls;
  for (const auto& [id, call] : pending) calls[id] = save_call(call);

  JsonObject saved{{"version", version},
                   {"untrusted", untrusted},
                   {"archived", memory.is_archived()},
                   {"recipient_sources", recipients.count}};
  saved["turn"] = save_turn(turn);
  saved["pending"] = std::move(calls);
  saved["bookmark"] =
      JsonObject{{"length", bookmark.length}, {"outline", bookmark.outline}, {"last", bookmark.last}};
  saved["pages"] = memory.save(urls);
  return saved;
}

void State::mark_left(std::string_view url) {
  const std::string key = web_key(url);
  if (!memory.find("left " + key)) memory.keep("left " + key, key == url ? "" : std::string(url));
}

std::optional<std::string> State::find_left(std::string_view url) const {
  const std::string key = web_key(url);
  const auto form = memory.find("left " + key);
  return form && form->empty() ? key : form;
}

void State::vouch(std::string_view message) {
  seen.vouch(message);
  url::Seen given;
  given.add(message);
  for (const auto& [key, entry] : given.entries()) memory.keep("given " + key, "");
}

bool State::is_vouched(std::string_view url) const {
  return memory.find("given " + web_key(url)).has_value();
}

void State::approve(std::string_view id, const PendingCall& call) {
  const std::string key = "yes " + std::string(id);
  if (memory.find(key).value_or(call.digest) != call.digest) return;
  memory.keep(key, call.digest);
  for (const std::string& url : call.held) mark_left(url);
}

}  // namespace coatcheck::guard
