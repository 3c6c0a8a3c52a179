// url.wasm: the parser behind a realm's `URL`. A browser's own would differ from the native worker's.
// The request is `[input, base, part, value]`; the reply is empty if the URL does not parse.

#include <optional>

#include "coatcheck/json.hpp"
#include "exchange.hpp"
#include "worker/url_parts.hpp"

std::string coatcheck::js::serve(std::string_view request) {
  const Json fields = parse_json(request);
  const auto text = [&](std::size_t index) -> std::optional<std::string_view> {
    if (fields.at(index).is_null()) return std::nullopt;
    return fields.at(index).as_string();
  };
  return worker::url_parts(text(0).value_or(""), text(1), text(2), text(3).value_or("")).value_or("");
}
