// core.wasm: the conversations and guards of one page or process, by number.

#include <cstdint>
#include <map>
#include <optional>

#include "calls.hpp"
#include "exchange.hpp"
#include "worker/url_parts.hpp"

namespace coatcheck::js {
namespace {

/// A realm's `URL`, for which a browser's own parser would differ from the native worker's. Realms call
/// it in an instance of their own: this module serves only because it has the parser already.
/// `fields` is `[input, base, part, value]`; the reply is empty if the URL does not parse.
std::string parse_url(const Json& fields) {
  const auto text = [&](std::size_t index) -> std::optional<std::string_view> {
    if (fields.at(index).is_null()) return std::nullopt;
    return fields.at(index).as_string();
  };
  return worker::url_parts(text(0).value_or(""), text(1), text(2), text(3).value_or("")).value_or("");
}

}  // namespace

std::string serve(std::string_view request) {
  static std::map<std::int64_t, Object> objects;

  const std::size_t end = request.find('\n');
  const Json head = parse_json(request.substr(0, end));
  const Call call{head.at("method").as_string(), head.as_object(), request.substr(end + 1)};
  if (call.method == "pins") return check_pins(call);
  if (call.method == "url") return parse_url(parse_json(call.body));
  if (call.method == "mcp") return mcp_result(call);
  if (call.method == "hook") return run_hook_command(call);
  const std::int64_t id = head.at("id").as_int64();

  if (call.method == "conversation") {
    objects.emplace(id, open_conversation(call));
  } else if (call.method == "guard") {
    objects.emplace(id, open_guard(call));
  } else if (call.method == "model") {
    objects.emplace(id, open_model(call));
  } else if (call.method == "close") {
    objects.erase(id);
  } else {
    return objects.at(id)(call);
  }
  return frame(nullptr);
}

}  // namespace coatcheck::js
