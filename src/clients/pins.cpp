#include "clients/pins.hpp"

#include <utility>

#include "base/digest.hpp"
#include "clients/peer.hpp"

namespace coatcheck::clients {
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
Json launch_of(const McpServer& server) {
  JsonArray parts{server.url, server.command, server.cwd.string()};
  for (const std::string& argument : server.args) parts.emplace_back(argument);
  return Json(digest("launch", to_text(parts)));
}

}  // namespace

Pins::Pins(std::filesystem::path file) : file_(std::move(file)) {
  make_private_folder(file_.parent_path());
  lock_ = wait_for_lock(file_);
  const std::optional<std::string> text = read_if_present(file_);
  try {
    if (text) servers_ = read_servers(*text);
  } catch (const Error& error) {
    throw Error("cannot use the pins in " + excerpt(file_.string()) + ": " + error.what() +
                "; without that file, every tool is pinned anew");
  }
}

std::optional<Json> Pins::check(const McpServer& server, const std::string& tool, const Json& definition) {
  const JsonArray& pinned = list_in(member(entry_of(server).at("tools"), tool));
  if (std::ranges::count(pinned, definition) > 0) return std::nullopt;
  if (!pinned.empty()) return pinned.back();
  if (was_used(server)) return Json();
  pin(server, tool, definition);
  return std::nullopt;
}

void Pins::pin(const McpServer& server, const std::string& tool, const Json& definition) {
  Json& pinned = entry_of(server).at("tools").as_object()[tool];
  (pinned.is_array() ? pinned.get_array() : pinned.emplace_array()).push_back(definition);
  changed_ = true;
}

void Pins::mark_used(const McpServer& server) {
  if (was_used(server)) return;
  entry_of(server).at("launches").as_array().push_back(launch_of(server));
  changed_ = true;
}

void Pins::save() {
  if (!changed_) return;
  write_atomically(file_, to_text(JsonObject{{"version", version}, {"servers", servers_}}) + "\n");
}

JsonObject& Pins::entry_of(const McpServer& server) {
  Json& entry = servers_[server.name];
  if (entry.is_null()) entry = JsonObject{{"launches", JsonArray()}, {"tools", JsonObject()}};
  return entry.as_object();
}

bool Pins::was_used(const McpServer& server) {
  return std::ranges::count(entry_of(server).at("launches").as_array(), launch_of(server)) > 0;
}

}  // namespace coatcheck::clients
