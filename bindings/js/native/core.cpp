// core.wasm: the conversations and guards of one page or process, by number.

#include <cstdint>
#include <map>

#include "calls.hpp"
#include "exchange.hpp"

std::string coatcheck::js::serve(std::string_view request) {
  static std::map<std::int64_t, Object> objects;

  const std::size_t end = request.find('\n');
  const Json head = parse_json(request.substr(0, end));
  const Call call{head.at("method").as_string(), head.as_object(), request.substr(end + 1)};
  const std::int64_t id = head.at("id").as_int64();

  if (call.method == "conversation") {
    objects.emplace(id, open_conversation(call));
  } else if (call.method == "guard") {
    objects.emplace(id, open_guard(call));
  } else if (call.method == "close") {
    objects.erase(id);
  } else {
    return objects.at(id)(call);
  }
  return frame(nullptr);
}
