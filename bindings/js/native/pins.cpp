// The core's side of src/mcp.ts: which of a server's tools may be used.

#include "models/pins.hpp"

#include <algorithm>

#include "calls.hpp"
#include "models/server_text.hpp"

namespace coatcheck::js {

std::string check_pins(const Call& call) {
  const JsonObject& head = call.head;
  // The app starts the server, so all its launches count as one.
  const models::Pins::Server server{text_at(head, "server"), {}};
  const std::vector<std::string> accept = texts_at(head, "accept");
  models::Pins pins(flag_at(head, "exists") ? std::optional(std::string(call.body)) : std::nullopt,
                    text_at(head, "place"));
  JsonArray left_out;
  for (const Json& described : head.at("tools").as_array()) {
    const std::string name(models::string_in(models::member(described, "name")));
    const std::string shown = text_at(head, "prefix") + name;
    JsonObject notice{{"tool", shown}};
    std::string problem;
    try {
      const Json definition = models::definition_in(described);
      const std::optional<Json> earlier = pins.check(server, name, definition);
      if (!earlier) continue;
      if (std::ranges::count(accept, shown) > 0) {
        pins.pin(server, name, definition);
        continue;
      }
      notice["change"] = JsonObject{{"pinned", *earlier}, {"offered", definition}};
      problem = std::string(models::why_unpinned(*earlier)) + "; the option `accept` accepts it";
    } catch (const Error& error) {
      problem = models::excerpt(error.what());
    }
    notice["text"] = "the tool " + models::excerpt(shown) + " of " + models::excerpt(server.name) +
                     " is left out: " + problem;
    left_out.emplace_back(std::move(notice));
  }
  pins.mark_used(server);
  return frame(std::move(left_out), pins.changed_text().value_or(""));
}

}  // namespace coatcheck::js
