#include "models/pins.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "models/server_text.hpp"
#include "url/text.hpp"

namespace coatcheck::models {
namespace {

// {"version": 1, "servers": {NAME: {"launches": [DIGEST], "tools": {NAME: [DEFINITION]}}}}
constexpr int version = 1;

bool is_entry(const Json& entry) {
  const Json& tools = member(entry, "tools");
  const auto is_pinned = [](const auto& tool) { return !list_in(tool.value()).empty(); };
  return member(entry, "launches").is_array() && tools.is_object() &&
         std::ranges::all_of(tools.get_object(), is_pinned);
}

JsonObject read_servers(const std::string& text) {
  const Json file = parse_json(text);
  const Json& found = member(file, "version");
  if (found.is_int64() && found.get_int64() > version) throw Error("a newer Coatcheck wrote it");
  const Json& servers = member(file, "servers");
  if (found != version || !servers.is_object() ||
      !std::ranges::all_of(servers.get_object(),
                           [](const auto& server) { return is_entry(server.value()); })) {
    throw Error("it is damaged");
  }
  return servers.get_object();
}

/// A digest, since arguments and URLs may hold secrets.
Json launch_of(const Pins::Server& server) {
  return Json(digest("launch", to_text(JsonArray(server.launch.begin(), server.launch.end()))));
}

Json schema_in(const Json& described, const char* key) {
  const Json& schema = member(described, key);
  if (!schema.is_null() && !schema.is_object()) throw Error(std::string("its ") + key + " is not an object");
  return schema;
}

}  // namespace

Json definition_in(const Json& described) {
  constexpr std::size_t longest_name = 128;
  const std::string_view name = string_in(member(described, "name"));
  if (name.empty() || name.size() > longest_name || text::escape_line(name) != name) {
    throw Error("its name is empty, longer than 128 bytes, or holds an invisible character");
  }
  return JsonObject{{"description", string_in(member(described, "description"))},
                    {"inputSchema", schema_in(described, "inputSchema")},
                    {"outputSchema", schema_in(described, "outputSchema")}};
}

const char* why_unpinned(const Json& earlier) {
  return earlier.is_null() ? "it is new since the server's tools were pinned"
                           : "its description or schema changed since it was pinned";
}

Pins::Pins(const std::optional<std::string>& text, const std::string& place) {
  try {
    if (text) servers_ = read_servers(*text);
  } catch (const Error& error) {
    throw Error("cannot use the pins in " + excerpt(place) + ": " + error.what() +
                "; without that file, every tool is pinned anew");
  }
}

std::optional<Json> Pins::check(const Server& server, const std::string& tool, const Json& definition) {
  const JsonArray& pinned = list_in(member(entry_of(server).at("tools"), tool));
  if (std::ranges::count(pinned, definition) > 0) return std::nullopt;
  if (!pinned.empty()) return pinned.back();
  if (was_used(server)) return Json();
  pin(server, tool, definition);
  return std::nullopt;
}

void Pins::pin(const Server& server, const std::string& tool, const Json& definition) {
  Json& pinned = entry_of(server).at("tools").as_object()[tool];
  (pinned.is_array() ? pinned.get_array() : pinned.emplace_array()).push_back(definition);
  changed_ = true;
}

void Pins::mark_used(const Server& server) {
  if (was_used(server)) return;
  entry_of(server).at("launches").as_array().push_back(launch_of(server));
  changed_ = true;
}

std::optional<std::string> Pins::changed_text() const {
  if (!changed_) return std::nullopt;
  return to_text(JsonObject{{"version", version}, {"servers", servers_}}) + "\n";
}

JsonObject& Pins::entry_of(const Server& server) {
  Json& entry = servers_[server.name];
  if (entry.is_null()) entry = JsonObject{{"launches", JsonArray()}, {"tools", JsonObject()}};
  return entry.as_object();
}

bool Pins::was_used(const Server& server) {
  return std::ranges::count(entry_of(server).at("launches").as_array(), launch_of(server)) > 0;
}

}  // namespace coatcheck::models
